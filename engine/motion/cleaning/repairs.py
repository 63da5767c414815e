"""Repairs of what a sensor gets wrong. Each leaves a sound take as it is, and notes what it changed."""

from dataclasses import replace

import numpy as np

from ...messages import Message
from ..series import length, nan_quantile, nan_to_zero, true_spans, unit
from ..skeleton import BONE_HEADS, BONES, JOINTS, bone_vectors
from ..take import Take
from .measures import joint_pair, midpoint

LONGEST_FILLED_GAP = 0.3
"""Seconds. Anything longer could hide a whole gesture."""
REPAIRED = 0.5
"""The confidence of a position that was worked out from others."""
_LONGEST_SPIKE = 0.07
"""Seconds."""
_SPIKE_SPEED, _SMALLEST_SPIKE = 4.0, 0.08
"""Metres a second, and metres."""
_SHORTEST_FREEZE = 0.15
"""Seconds."""
_BRISK = 0.25
"""Metres a second."""
_BURST_SPEED = 12.0
"""Metres a second, as the mean of all joints."""
_UPWARD = 0.6
_IN_LEG = np.array([name.endswith(("knee", "ankle", "foot")) for name in JOINTS])
_IN_FOOT = np.array([name.endswith(("ankle", "foot")) for name in JOINTS])
_LONG_BONES = np.array([bone.name.startswith(("upper_arm", "forearm", "thigh", "shin")) for bone in BONES])
_OUTER_BONES = [
    index for index, bone in enumerate(BONES) if bone.head.endswith(("elbow", "wrist", "hand", "knee", "ankle"))
]
_SMOOTHING_RADIUS = 0.1
"""Seconds."""


def fill_gaps(take: Take) -> Take:
    """Interpolate over each joint's short gaps. Long ones, and those at either end, stay untracked."""
    lost = take.confidence == 0
    lost &= ~lost.all(axis=0)
    if not lost.any():
        return take
    frames = np.arange(len(take))[:, None]
    before = np.maximum.accumulate(np.where(lost, -1, frames))[lost]
    after = np.minimum.accumulate(np.where(lost, len(take), frames)[::-1])[::-1][lost]
    short = (before >= 0) & (after < len(take)) & (after - before - 1 <= max(1, LONGEST_FILLED_GAP * take.fps + 1e-6))
    frame, joint, before, after = (index[short] for index in (*np.nonzero(lost), before, after))
    positions, confidence = take.positions.copy(), take.confidence.copy()
    share = ((frame - before) / (after - before))[:, None]
    positions[frame, joint] = positions[before, joint] * (1 - share) + positions[after, joint] * share
    confidence[frame, joint] = REPAIRED
    notes = []
    if len(frame):
        notes.append(Message("Filled short gaps in {count} frame(s).", count=len(np.unique(frame))))
    if count := len(np.unique(np.nonzero(lost)[0][~short])):
        notes.append(
            Message("Some joints stay untracked in {count} frame(s), where a gap is too long to fill.", count=count)
        )
    return replace(take, positions=positions, confidence=confidence).with_notes(*notes)


def remove_spikes(take: Take) -> Take:
    """Put back a joint that leaps away and returns at once. A real hit gathers speed first, so it stays."""
    steps = np.pad(nan_to_zero(length(np.diff(take.positions, axis=0))), ((1, 1), (0, 0)))
    threshold = max(_SMALLEST_SPIKE, _SPIKE_SPEED / take.fps)
    jumps = np.nonzero(steps > threshold)
    if not len(jumps[0]):
        return take
    positions, confidence = take.positions.copy(), take.confidence.copy()
    spiked = np.zeros(len(take), bool)
    for width in range(1, max(1, int(_LONGEST_SPIKE * take.fps)) + 1):
        start, joint = (index[jumps[0] + width < len(take)] for index in jumps)
        end = start + width
        jump = np.minimum(steps[start, joint], steps[end, joint])
        run_up = np.maximum(steps[start - 1, joint], steps[end + 1, joint])
        chord = take.positions[end, joint] - take.positions[start - 1, joint]
        spike = (jump > threshold) & (run_up < jump / 2.5) & (length(chord) < jump * 0.6)
        start, joint, chord = start[spike], joint[spike], chord[spike]
        for offset in range(width):
            positions[start + offset, joint] = take.positions[start - 1, joint] + chord * (offset + 1) / (width + 1)
            confidence[start + offset, joint] = np.minimum(confidence[start + offset, joint], REPAIRED)
            spiked[start + offset] = True
    if not spiked.any():
        return take
    repaired = replace(take, positions=positions, confidence=confidence)
    return repaired.with_notes(Message("Removed spikes in {count} frame(s).", count=spiked.sum()))


def drop_folded_legs(take: Take) -> Take:
    """Untrack legs that both point up along an upright trunk, as a sensor draws those that it cannot find."""
    thighs = unit(joint_pair(take.positions, "knee") - joint_pair(take.positions, "hip"))
    trunk = unit(midpoint(take.positions, "shoulder") - midpoint(take.positions, "hip"))
    folded = (thighs[..., 2] > _UPWARD).all(axis=1) & (trunk[:, 2] > _UPWARD)
    if folded.sum() < take.fps:
        return take
    lost = folded[:, None] & _IN_LEG
    note = Message("The legs point up along the trunk in {count} frame(s), and count as untracked.", count=folded.sum())
    return _mark_untracked(take, lost).with_notes(note)


def _mark_untracked(take: Take, lost: np.ndarray) -> Take:
    positions = np.where(lost[..., None], np.nan, take.positions)
    return replace(take, positions=positions, confidence=np.where(lost, 0.0, take.confidence))


def drop_impossible(take: Take) -> Take:
    """Untrack what no body does: a bone far beyond its length, or a burst of speed that ends where it began."""
    lengths = length(bone_vectors(take.positions))
    usual = nan_quantile(lengths)
    lost = np.pad((lengths > 2.5 * usual + 0.3) | (_LONG_BONES & (lengths > 1.7 * usual)), ((0, 0), (1, 0)))
    for bone in _OUTER_BONES:
        lost[:, bone + 1] |= lost[:, BONE_HEADS[bone]]
    steps = nan_to_zero(length(np.diff(take.positions, axis=0)))
    speeds = steps.sum(axis=1) * take.fps / len(take.joints)
    for start, end in true_spans(speeds > _SPIKE_SPEED / 2) if (speeds > _BURST_SPEED).any() else ():
        returns = nan_to_zero(length(take.positions[end] - take.positions[start])).sum() < steps[start:end].sum() / 4
        if returns and speeds[start:end].max() > _BURST_SPEED and end - start <= LONGEST_FILLED_GAP * take.fps:
            lost[start + 1 : end] = True
    if not lost.any():
        return take
    lost[lost.mean(axis=1) > 0.5] = True
    note = Message("Left out impossible positions in {count} frame(s).", count=lost.any(axis=1).sum())
    return _mark_untracked(take, lost).with_notes(note)


def drop_frozen(take: Take) -> Take:
    """Untrack a joint that an exporter holds at its last place while the body goes on.

    Its bone stretches, or it leaps back when it is found, or it is perfectly still while its parent trembles.
    Only the first shows in a foot, since a planted foot in clean motion capture is as still. The whole body is lost
    where it stops dead in mid-movement.
    """
    steps = length(np.diff(take.positions, axis=0))
    still, shortest = steps < 1e-7, max(2, _SHORTEST_FREEZE * take.fps)
    if not still.any():
        return take
    lengths = np.pad(length(bone_vectors(take.positions)), ((0, 0), (1, 0)))
    usual, lost = nan_quantile(lengths), np.zeros(take.confidence.shape, bool)
    for joint in np.flatnonzero(still.sum(axis=0) >= shortest):
        parent = BONE_HEADS[joint - 1] if joint else 0
        for start, end in (span for span in true_spans(still[:, joint]) if span[1] - span[0] >= shortest):
            held = slice(start + 1, end + 1)
            stretches = not take.flat and np.ptp(lengths[start : end + 1, joint]) > max(0.2 * usual[joint], 0.03)
            jump, after = np.r_[steps[end : end + 2, joint], np.nan, np.nan][:2]
            leaps = jump > _SMALLEST_SPIKE and jump > 3 * after
            alone = end - start > 4 * shortest and still[start:end, parent].mean() < 0.6
            is_whole_body = not joint and still[start:end].all(where=steps[start:end] >= 0)
            stops_dead = is_whole_body and _was_moving(steps[:start], lengths[: start + 1], take.fps)
            follows = lost[held, parent].mean() > 0.8
            lost[held, joint] = stretches or follows or stops_dead or (leaps and not _IN_LEG[joint])
            lost[held, joint] |= alone and not _IN_FOOT[joint]
    if not lost.any():
        return take
    note = Message(
        "Joints that are frozen in place in {count} frame(s) count as untracked.", count=lost.any(axis=1).sum()
    )
    return _mark_untracked(take, lost).with_notes(note)


def _was_moving(steps: np.ndarray, lengths: np.ndarray, fps: float) -> bool:
    """Say whether a tracked body ends these frames moving briskly. A rig, with its rigid bones, may stop dead."""
    is_tracked = nan_quantile(np.ptp(lengths[-10:], axis=0)) > 0.0005
    return len(steps) >= 2 and bool(is_tracked and (nan_quantile(steps[-2:].T, 0.75) * fps > _BRISK).all())


def drop_rest_pose(take: Take) -> Take:
    """Replace a rig's rest pose, with which exporters often open, by the pose that follows it."""
    longest = max(1, int(_LONGEST_SPIKE * take.fps))
    if len(take) < 3 * longest + 1:
        return take
    steps = nan_quantile(length(np.diff(take.positions[: 3 * longest + 1], axis=0)).T, 0.8)
    usual = max(steps[longest:].max(), 0.25 * _SPIKE_SPEED / take.fps)
    if not steps[0] > max(_SMALLEST_SPIKE, 4 * usual):
        return take
    settled = int(np.argmax(steps <= usual))
    positions, confidence = take.positions.copy(), take.confidence.copy()
    positions[:settled], confidence[:settled] = positions[settled], np.minimum(confidence[settled], REPAIRED)
    note = Message("Held the body still for the first {count} frame(s), where it leaps into place.", count=settled)
    return replace(take, positions=positions, confidence=confidence).with_notes(note)


def smooth_jitter(take: Take) -> Take:
    """Smooth with a centred Savitzky-Golay filter, which has no lag.

    No joint is moved by more than twice its usual jitter, so the corner of a sharp hit survives.
    """
    radius = round(_SMOOTHING_RADIUS * take.fps)
    if radius < 2 or len(take) <= 2 * radius:
        return take
    weights = 3 * radius * (radius + 1) - 1 - 5.0 * np.arange(-radius, radius + 1) ** 2
    windows = np.lib.stride_tricks.sliding_window_view(take.positions, len(weights), axis=0)
    moves = nan_to_zero(np.einsum("fjaw,w->fja", windows, weights / weights.sum()) - take.positions[radius:-radius])
    sizes = length(moves)
    jitter = nan_to_zero(nan_quantile(np.where(sizes > 0, sizes, np.nan)))
    moves *= np.minimum(1, 2 * jitter / np.maximum(sizes, 1e-12))[..., None]
    positions = take.positions.copy()
    positions[radius:-radius] += moves
    smoothed, worst = replace(take, positions=positions), 1000 * jitter.max()
    return (
        smoothed.with_notes(Message("Smoothed jitter of up to {size:.0f} mm.", size=worst)) if worst >= 1 else smoothed
    )


def fix_bone_lengths(take: Take) -> Take:
    """Give each bone its median length throughout, and keep its direction."""
    vectors = bone_vectors(take.positions)
    lengths = length(vectors)
    stretch = nan_to_zero(nan_quantile(lengths) / np.maximum(lengths, 1e-9) - 1)
    moves = nan_to_zero(vectors) * stretch[..., None]
    for bone, head in enumerate(BONE_HEADS):
        if head:
            moves[:, bone] += moves[:, head - 1]
    positions = take.positions.copy()
    positions[:, 1:] += moves
    fixed, usual = replace(take, positions=positions), np.minimum(np.abs(stretch), 1).mean()
    note = Message("Held the bones at one length; they varied by {share:.0%}.", share=usual)
    return fixed.with_notes(note) if usual >= 0.005 else fixed
