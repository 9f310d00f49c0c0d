"""Decoding steps replayed as CUDA graphs. Python takes longer to launch a step than a GPU to run it."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from wisecrack.models.hardware import upload
from wisecrack.models.network import Network
from wisecrack.models.trees import Forest, Layout

# Off unless this is 1, because its tests are not yet known to pass on a GPU.
SWITCH = "WISECRACK_CUDA_GRAPHS"
# A graph has fixed shapes, so finished branches and unused slots cost time until the next one is recorded.
STEPS_OF_A_GRAPH = 32
# These read the positions on the host, which a graph cannot.
ROTATIONS_THAT_ADAPT = ("dynamic", "longrope")


def can_replay(network: Network) -> bool:
    if network.device.type != "cuda" or os.environ.get(SWITCH) != "1":
        return False
    return network.config.rope_parameters["rope_type"] not in ROTATIONS_THAT_ADAPT


class Replay:
    """Adds a token to some of a forest's branches at each call. A branch once left out stays out."""

    def __init__(self, network: Network, forest: Forest, tree_of: np.ndarray, branch_of: np.ndarray) -> None:
        self._network, self._forest, self._tree_of, self._branch_of = network, forest, tree_of, branch_of
        self._steps_left = 0

    def __call__(self, live: np.ndarray, tokens: np.ndarray, positions: np.ndarray) -> Tensor:
        """The last hidden state of each new token."""
        device, is_due = self._network.device, not self._steps_left
        if is_due:
            self._rows, self._steps_left = live, STEPS_OF_A_GRAPH
        self._steps_left -= 1
        places = np.searchsorted(self._rows, live)
        # A finished branch goes on with token 0, which no other branch sees.
        inputs = np.zeros((2, len(self._rows)), dtype=np.int64)
        inputs[:, places] = tokens, positions
        layout = self._forest.grow(self._tree_of[self._rows], self._branch_of[self._rows])
        if is_due:
            self._record(upload(inputs, device), layout)
        else:
            self._inputs.copy_(upload(inputs, device))
            self._layout.slot.copy_(layout.slot)
            self._layout.visible[..., : layout.visible.shape[2]] = layout.visible
        return self._step()[upload(places, device)]

    def _record(self, inputs: Tensor, layout: Layout) -> None:
        network, (_, rows, slots) = self._network, layout.visible.shape
        to_come = min(rows * self._steps_left, self._forest.slots - slots)
        layout = replace(layout, visible=pad(layout.visible, (0, to_come)))
        self._inputs, self._layout = inputs, layout
        # A layout keeps the mask that it made first, so each run gets a copy without one.
        self._step = recorded(lambda: network.run(network.embed(inputs[0]), inputs[1], replace(layout)))


def recorded(work: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """Does `work` again on the same tensors. Its result holds only until any graph runs again."""
    return _recorder(torch.cuda.current_device()).record(work)


class _Recorder:
    def __init__(self) -> None:
        self._stream = torch.cuda.Stream()
        # A freed graph's memory serves only graphs of its pool, and the pool lasts only while one lives.
        self._last: torch.cuda.CUDAGraph | None = None

    def record(self, work: Callable[[], Tensor]) -> Callable[[], Tensor]:
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        # torch.cuda.graph() would also give all cached memory back to the driver, which is slow.
        with torch.cuda.stream(self._stream):
            if self._last is None:
                work()  # cuBLAS cannot set itself up for a stream during a recording
            graph.capture_begin(self._last.pool() if self._last else None, capture_error_mode="thread_local")
            try:
                result = work()
            finally:
                graph.capture_end()
                self._last = graph
        torch.cuda.current_stream().wait_stream(self._stream)

        def replay() -> Tensor:
            graph.replay()
            return result

        return replay


@cache
def _recorder(_device: int) -> _Recorder:
    return _Recorder()
