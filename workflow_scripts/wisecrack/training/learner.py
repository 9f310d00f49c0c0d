"""A model and its loss as one module, since FSDP gathers the output layer only for a module's call."""

from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from wisecrack.models.backends import Student
from wisecrack.models.hardware import upload
from wisecrack.models.network import Network
from wisecrack.training.losses import Objective
from wisecrack.training.passes import Lesson
from wisecrack.training.recipe import Recipe


class Learner(nn.Module):
    def __init__(self, student: Student, recipe: Recipe, penalty: Mapping[int, float]) -> None:
        super().__init__()
        self.student = student
        # Without dropout, a step is the same however its batch is shared out.
        self.model: nn.Module = student.model.eval()
        self._objective = Objective(student.head, recipe, penalty)

    def forward(self, lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
        """The loss and its cross-entropy part, summed over the answers' tokens."""
        student, trees = self.student, [lesson.tree for lesson in lessons]
        targets = [target for lesson in lessons for target in lesson.targets]
        numbered = [pair for target in targets for pair in enumerate(target, start=1)]
        positions, gold = upload(numbered, student.device).T
        loss, cross_entropy = self._objective(student.branch_states(trees), student.head, gold, positions)
        has_no_picture = not any(tree.picture for tree in trees)
        if isinstance(student, Network) and student.sees_pictures and has_no_picture:
            # FSDP needs a gradient for the same weights from every process.
            loss = loss + sum((0 * weight).sum() for weight in student.projector.parameters())
        return loss, cross_entropy
