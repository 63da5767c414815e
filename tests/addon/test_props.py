"""Props and teams on stage."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import islice
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from in_blender import bone_colours, is_blue, joints
from mathutils import Vector

from choreoscope.addon.scene import armatures, stage
from choreoscope.addon.scene.figure import dancers, figures
from choreoscope.addon.scene.layout import figure_at
from choreoscope.addon.scene.overlays.drawing import SCREEN_AXES
from choreoscope.addon.scene.props.holding import props_on
from choreoscope.addon.scene.team import show_team
from choreoscope.addon.ui.framework import refreshing
from choreoscope.addon.ui.props import CHOREOSCOPE_OT_give_prop
from choreoscope.engine.motion.group import Group
from choreoscope.engine.motion.series import length
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import team_choreography
from choreoscope.engine.studio.starter import starter_team_template
from choreoscope.engine.teams.comparison import compare_team
from support import DRAGON, LION, team_danced

OPS = bpy.ops.choreoscope
HANDS = [JOINT["left_hand"], JOINT["right_hand"]]


@cache
def short_team(dance):
    return [take.trimmed(2, 4) for take in team_danced(dance)[:4]]


def on_stage(scene, takes):
    added = [stage.add_take(scene, take, group="team") for take in takes]
    refreshing.update_scene(scene)
    return added


def grip(scene, name="grip.00"):
    (prop,) = (each for each in props_on(scene) if not each.rig.hide_viewport)
    return np.array(prop.rig.matrix_world @ prop.rig.pose.bones[name].head)


def off_hands(scene, figure, frame, bone):
    return length(joints(figure.rig, frame)[HANDS].mean(axis=0) - grip(scene, bone))


def test_each_pole_stays_in_its_hands_however_the_stage_is_arranged(scene):
    tail, head, second, third = on_stage(scene, [short_team(DRAGON)[each] for each in (3, 0, 1, 2)])
    assert joints(tail.rig, 1)[0, 0] - joints(head.rig, 1)[0, 0] > 3  # A file is seen from its side, prop or none.
    OPS.give_prop(prop="dragon")
    third.rig.location.y = 0.5
    for changes in ({}, {"view": 90.0, "mirror": True}, {"speed": 0.5, "common_body": True}):
        stage.arrange(scene, **changes)
        for index, figure in enumerate((head, second, third, tail)):
            assert off_hands(scene, figure, 40, f"grip.{index:02}") < 0.04
    assert armatures.users_armatures(scene) == []
    OPS.turn_prop_round()
    assert off_hands(scene, tail, 40, "grip.00") < 0.04


def test_a_saved_dragon_plays_without_the_extension(scene, tmp_path):
    on_stage(scene, short_team(DRAGON))
    OPS.give_prop(prop="dragon")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "dragon.blend"))
    read = """
def middle(frame):
    bpy.context.scene.frame_set(frame)
    body = bpy.data.objects["Dragon body"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return round((body.matrix_world @ body.data.vertices[len(body.data.vertices) // 2].co).x, 3)
found = str([middle(1), middle(60)])
"""
    exec(read, here := {"bpy": bpy})
    code = f"import bpy, os, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]){read}"
    code += "print(found, flush=True); os._exit(0)"
    printed = subprocess.run([sys.executable, "-c", code, bpy.data.filepath], capture_output=True, text=True).stdout
    assert here["found"] in printed
    assert abs(here["middle"](1) - here["middle"](60)) > 0.5


def test_the_users_own_object_follows_a_hand_and_goes_back_when_the_dancer_leaves(scene):
    (figure,) = on_stage(scene, short_team(LION)[:1])
    bpy.ops.mesh.primitive_cone_add(location=(4, 5, 6))
    fan = bpy.context.object
    OPS.hold_object(item=fan.name, hands="right_hand")
    stage.arrange(scene, view=180.0)
    assert length(joints(figure.rig, 50)[JOINT["right_hand"]] - np.array(fan.matrix_world.translation)) < 0.04
    with pytest.raises(RuntimeError, match="Choose one of your own objects"):
        OPS.hold_object(item=figure.body.name)
    figure.remove()
    stage.arrange(scene)
    bpy.context.view_layer.update()
    assert (fan.matrix_world.translation, props_on(scene)) == (Vector((4, 5, 6)), [])


def test_a_pair_cannot_take_a_dragon_and_keeps_its_lion_until_it_is_put_down(scene):
    on_stage(scene, short_team(LION))
    meshes = len(bpy.data.meshes)
    OPS.give_prop(prop="lion")
    with pytest.raises(RuntimeError, match="carried by 3 to 24"):
        OPS.give_prop(prop="dragon")
    assert [prop.kind for prop in props_on(scene)] == ["lion"]
    OPS.put_props_down()
    assert (props_on(scene), len(bpy.data.meshes)) == ([], meshes)


def test_a_judged_pair_takes_up_its_standards_lion_and_shows_through_it(scene, tmp_path):
    template, takes = starter_team_template(team_choreography(LION)), team_danced(LION)[::-1]
    stage.set_standard(scene, template)
    assert (len(figures(scene)), dancers(scene), props_on(scene)[0].kind) == (2, [], "lion")
    tail, head = on_stage(scene, takes)
    result = compare_team(Group.of(takes), template)
    lost = result.paths.copy()
    lost[200:, 0] = np.nan
    show_team(scene, [tail, head], replace(result, paths=lost), template)
    scene.render.resolution_x, scene.render.resolution_y = 480, 480
    stage.arrange(scene, plan=False, unison=False)
    assert off_hands(scene, head, 90, "head.00") < 0.04
    hips = joints(tail.rig, 330)[0]
    assert figure_at(figures(scene), hips + SCREEN_AXES[:, 2], -SCREEN_AXES[:, 2]) == tail

    def back_shows():
        return all(map(is_blue, bone_colours(scene, tail.rig, 90, tmp_path / "lion.png", "hips", "spine")))

    assert not back_shows()
    stage.arrange(scene, see_through=True)
    assert back_shows()

    stage.arrange(scene, plan=True, layout="GHOST")
    ghost, own = (joints(rig, 90) for rig in (tail.ghosts[0], tail.rig))
    assert length((ghost - ghost[0]) - (own - own[0])).max() < 0.15
    dots = {item.data.body: item.parent for item in scene.objects if item.type == "FONT" and item.parent}
    assert dots["1"].location.x < dots["2"].location.x and dots["2"].scale.x == 1
    scene.frame_set(250)
    assert dots["2"].scale.x == 0


def test_a_dragon_is_given_in_steps_and_cancelling_leaves_none(scene):
    on_stage(scene, short_team(DRAGON))
    steps = CHOREOSCOPE_OT_give_prop.steps(SimpleNamespace(prop="dragon"), scene)
    assert [share for share, _ in islice(steps, 3)] == [0, 0.2, 0.4]
    steps.close()
    assert not props_on(scene) and not any(figure.prop_turn for figure in dancers(scene))


def test_the_long_names_of_nine_in_file_can_be_read_and_go_with_them(scene):
    for number, take in enumerate(team_danced(DRAGON)):
        stage.add_take(scene, take.trimmed(0, 6), f"Alexandra Smith {number}", group="team")
    stage.arrange(scene)
    names = {item.data.body: item for item in scene.objects if item.type == "FONT"}
    for figure in dancers(scene):
        hips, name = joints(figure.rig, 1)[0], names[figure.label]
        assert name.data.size >= 0.19 and abs(name.matrix_world.translation.x - hips[0]) < 0.8
