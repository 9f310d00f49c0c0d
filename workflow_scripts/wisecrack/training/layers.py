"""Ways to run the decoder's layers that save memory or time, and compute the same."""

from functools import partial

from torch.utils.checkpoint import checkpoint

from wisecrack.models.network import Network


def recompute_layers(network: Network) -> None:
    """Gradient checkpointing: keep only each layer's input, and run the layer again for its gradient."""
    for layer in network.model.get_decoder().layers:
        layer.forward = partial(checkpoint, layer.forward, use_reentrant=False)
