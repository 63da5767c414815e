"""Repairs of what a sensor gets wrong. Each leaves a sound take as it is, and notes what it changed."""

from dataclasses import replace

import numpy as np

from ..series import length, true_spans, unit
from ..skeleton import BONE_HEADS, JOINTS, bone_steps
from ..take import Take
from .measures import counted_as, known, middle, pair, typical

LONGEST_FILLED_GAP = 0.3
"""Seconds. Anything longer could hide a whole gesture."""
REPAIRED = 0.5
"""The confidence of a position that was worked out from others."""
_LONGEST_SPIKE = 0.07
_SPIKE_SPEED, _SMALLEST_SPIKE = 4.0, 0.08
_FLURRY_SPEED = 12.0
"""Metres a second, as the mean of all joints."""
_UPWARD = 0.6
_SMOOTHING_RADIUS = 0.1


def fill_gaps(take: Take) -> Take:
    """Bridge each joint's short gaps with a straight line. Long ones, and those at either end, stay untracked."""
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
        notes.append(f"Filled short gaps in {counted_as(len(np.unique(frame)), 'frame')}.")
    if left := len(np.unique(np.nonzero(lost)[0][~short])):
        notes.append(f"Some joints stay untracked in {counted_as(left, 'frame')}, where a gap is too long to fill.")
    return replace(take, positions=positions, confidence=confidence).noting(*notes)


def remove_spikes(take: Take) -> Take:
    """Put back a joint that leaps away and returns at once. A real hit gathers speed first, so it stays."""
    steps = np.pad(known(length(np.diff(take.positions, axis=0))), ((1, 1), (0, 0)))
    threshold = max(_SMALLEST_SPIKE, _SPIKE_SPEED / take.fps)
    leaps = np.nonzero(steps > threshold)
    if not len(leaps[0]):
        return take
    positions, confidence = take.positions.copy(), take.confidence.copy()
    spiked = np.zeros(len(take), bool)
    for width in range(1, max(1, int(_LONGEST_SPIKE * take.fps)) + 1):
        start, joint = (index[leaps[0] + width < len(take)] for index in leaps)
        end = start + width
        leap = np.minimum(steps[start, joint], steps[end, joint])
        run_up = np.maximum(steps[start - 1, joint], steps[end + 1, joint])
        bridge = take.positions[end, joint] - take.positions[start - 1, joint]
        spike = (leap > threshold) & (run_up < leap / 2.5) & (length(bridge) < leap * 0.6)
        start, joint, bridge = start[spike], joint[spike], bridge[spike]
        for offset in range(width):
            positions[start + offset, joint] = take.positions[start - 1, joint] + bridge * (offset + 1) / (width + 1)
            confidence[start + offset, joint] = np.minimum(confidence[start + offset, joint], REPAIRED)
            spiked[start + offset] = True
    if not spiked.any():
        return take
    repaired = replace(take, positions=positions, confidence=confidence)
    return repaired.noting(f"Removed spikes in {counted_as(int(spiked.sum()), 'frame')}.")


def drop_folded_legs(take: Take) -> Take:
    """A sensor that cannot find the legs may draw both pointing up along an upright trunk, and call them tracked."""
    thighs = unit(pair(take.positions, "knee") - pair(take.positions, "hip"))
    trunk = unit(middle(take.positions, "shoulder") - middle(take.positions, "hip"))
    folded = (thighs[..., 2] > _UPWARD).all(axis=1) & (trunk[:, 2] > _UPWARD)
    if folded.sum() < take.fps:
        return take
    lost = folded[:, None] & np.array([name.endswith(("knee", "ankle", "foot")) for name in JOINTS])
    positions, confidence = np.where(lost[..., None], np.nan, take.positions), np.where(lost, 0.0, take.confidence)
    words = f"The legs point up along the trunk in {counted_as(int(folded.sum()), 'frame')}, and count as untracked."
    return replace(take, positions=positions, confidence=confidence).noting(words)


def drop_impossible(take: Take) -> Take:
    """Make a gap of what no body does: a bone several times its length, or a flurry that ends where it began."""
    lengths = length(bone_steps(take.positions))
    lost = np.pad(lengths > 2.5 * typical(lengths) + 0.3, ((0, 0), (1, 0)))
    steps = known(length(np.diff(take.positions, axis=0)))
    speeds = steps.sum(axis=1) * take.fps / len(take.joints)
    for start, end in true_spans(speeds > _SPIKE_SPEED / 2) if (speeds > _FLURRY_SPEED).any() else ():
        returns = known(length(take.positions[end] - take.positions[start])).sum() < steps[start:end].sum() / 4
        if returns and speeds[start:end].max() > _FLURRY_SPEED and end - start <= LONGEST_FILLED_GAP * take.fps:
            lost[start + 1 : end] = True
    if not lost.any():
        return take
    lost[lost.mean(axis=1) > 0.5] = True
    positions, confidence = np.where(lost[..., None], np.nan, take.positions), np.where(lost, 0, take.confidence)
    repaired = replace(take, positions=positions, confidence=confidence)
    return repaired.noting(f"Left out impossible positions in {counted_as(int(lost.any(axis=1).sum()), 'frame')}.")


def drop_rest_pose(take: Take) -> Take:
    """Exporters often open with a rig's rest pose, from which the whole body leaps into place."""
    longest = max(1, int(_LONGEST_SPIKE * take.fps))
    if len(take) < 3 * longest + 1:
        return take
    steps = typical(length(np.diff(take.positions[: 3 * longest + 1], axis=0)).T, 0.8)
    calm = max(steps[longest:].max(), 0.25 * _SPIKE_SPEED / take.fps)
    if not steps[0] > max(_SMALLEST_SPIKE, 4 * calm):
        return take
    settled = int(np.argmax(steps <= calm))
    positions, confidence = take.positions.copy(), take.confidence.copy()
    positions[:settled], confidence[:settled] = positions[settled], np.minimum(confidence[settled], REPAIRED)
    repaired = replace(take, positions=positions, confidence=confidence)
    return repaired.noting(
        f"Held the body still for the first {counted_as(settled, 'frame')}, where it leaps into place."
    )


def calm_jitter(take: Take) -> Take:
    """Smooth with a centred Savitzky-Golay filter, which has no lag.

    No joint is moved by more than twice its usual jitter, so the corner of a sharp hit survives.
    """
    radius = round(_SMOOTHING_RADIUS * take.fps)
    if radius < 2 or len(take) <= 2 * radius:
        return take
    weights = 3 * radius * (radius + 1) - 1 - 5.0 * np.arange(-radius, radius + 1) ** 2
    windows = np.lib.stride_tricks.sliding_window_view(take.positions, len(weights), axis=0)
    moves = known(np.einsum("fjaw,w->fja", windows, weights / weights.sum()) - take.positions[radius:-radius])
    sizes = length(moves)
    jitter = known(typical(np.where(sizes > 0, sizes, np.nan)))
    moves *= np.minimum(1, 2 * jitter / np.maximum(sizes, 1e-12))[..., None]
    positions = take.positions.copy()
    positions[radius:-radius] += moves
    calmed, worst = replace(take, positions=positions), 1000 * jitter.max()
    return calmed.noting(f"Smoothed jitter of up to {worst:.0f} mm.") if worst >= 1 else calmed


def fix_bone_lengths(take: Take) -> Take:
    """Give each bone its median length throughout, and keep its direction."""
    steps = bone_steps(take.positions)
    lengths = length(steps)
    stretch = known(typical(lengths) / np.maximum(lengths, 1e-9) - 1)
    moves = known(steps) * stretch[..., None]
    for bone, head in enumerate(BONE_HEADS):
        if head:
            moves[:, bone] += moves[:, head - 1]
    positions = take.positions.copy()
    positions[:, 1:] += moves
    fixed, usual = replace(take, positions=positions), np.minimum(np.abs(stretch), 1).mean()
    return fixed.noting(f"Held the bones at one length; they varied by {usual:.0%}.") if usual >= 0.005 else fixed
