"""Reading a visit's corrections: which still stand, and which get in each other's way."""

from collections.abc import Sequence

from cuspid.store.edits import BoxEdit, Correction, Edit, JudgeCondition, MarkTooth, SignOff


def standing(log: Sequence[Correction]) -> list[Correction]:
    """Those that have not been undone, oldest first. Undoing an undo brings its target back."""
    undone: set[int] = set()
    for correction in reversed(log):
        if correction.undoes is not None and correction.revision not in undone:
            undone.add(correction.undoes)
    return [correction for correction in log if correction.revision not in undone]


def edits_behind(correction: Correction, log: Sequence[Correction]) -> tuple[Edit, ...]:
    """A correction's own edits, or those that it undid or brought back."""
    while correction.undoes is not None:
        correction = next(earlier for earlier in log if earlier.revision == correction.undoes)
    return correction.edits


def first_clash(edit: Edit, revision: int, log: Sequence[Correction]) -> Correction | None:
    """The first correction after `revision` that the author of `edit` should see beforehand."""
    for correction in log:
        if correction.revision > revision and any(
            _clash(edit, theirs) for theirs in edits_behind(correction, log)
        ):
            return correction
    return None


def _clash(mine: Edit, theirs: Edit) -> bool:
    match mine, theirs:
        case (SignOff(), _) | (_, SignOff()):
            return True
        case JudgeCondition(), JudgeCondition():
            return mine.condition == theirs.condition
        case MarkTooth(), MarkTooth():
            return mine.tooth == theirs.tooth
    if isinstance(theirs, BoxEdit):
        if isinstance(mine, BoxEdit):
            return mine.place.photo == theirs.place.photo
        # Whichever photo it was in, the number may now stand for another tooth.
        return isinstance(mine, MarkTooth)
    if isinstance(mine, BoxEdit) and isinstance(theirs, MarkTooth):
        return any(place.photo == mine.place.photo for place in theirs.seen)
    return False
