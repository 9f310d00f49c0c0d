"""Time the writer's 32 candidates from a shared prompt against llama.cpp, both in eight bits on a CPU.

python benchmarks/writer.py --llama PATH/TO/llama-batched-bench --gguf SmolLM3-3B-Q8_0.gguf

Build llama.cpp with -DGGML_NATIVE=ON. Its side samples nothing and has no adapter, and ours does both.
"""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import median

import torch
from workbench import hardware, now

from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Request, Sampling
from wisecrack.models.local import LocalModel
from wisecrack.models.network import Network
from wisecrack.paths import WRITER

CANDIDATES, ROUNDS = 32, 3
SAMPLING = Sampling(max_tokens=16, temperature=0.7, top_k=50, top_p=0.92)
PROMPT = "A man in a suit is feeding pigeons from a briefcase on a park bench.\nWrite a funny caption."


def peer(llama: Path, gguf: Path, prompt_tokens: int) -> float:
    # The prompt's pass gives the first token, so there is one step fewer than there are tokens.
    sizes = {"-npp": prompt_tokens, "-ntg": SAMPLING.max_tokens - 1, "-npl": CANDIDATES, "-c": 4096}
    options = {"-m": gguf, "-t": torch.get_num_threads(), "--output-format": "jsonl", **sizes}
    command = [llama, "-pps", "-kvu", *(str(part) for pair in options.items() for part in pair)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(json.loads(next(line for line in printed.splitlines() if line.startswith("{")))["t"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--llama", type=Path, required=True)
    parser.add_argument("--gguf", type=Path, required=True)
    options, cache = parser.parse_args(), Path("cache")
    network = Network.load(find_checkpoint("HuggingFaceTB/SmolLM3-3B", None, cache), "int8", cache)
    writer, endless = LocalModel(network, WRITER), dict.fromkeys(network.chat.end_tokens, -torch.inf)
    request = Request(None, (PROMPT,) * CANDIDATES, SAMPLING, seed=0, as_chat=True)
    prompt_tokens = len(network.chat.request_tree(request).trunk) + 1

    theirs, ours = [], []
    for _ in range(ROUNDS):
        theirs.append(peer(options.llama, options.gguf, prompt_tokens))
        start = now()
        ((_, replies),) = writer.generate([request], endless)
        ours.append(now() - start)
        assert all(reply.cut_off for reply in replies)
    print(f"{hardware()}\n{CANDIDATES} candidates of {SAMPLING.max_tokens} tokens, after {prompt_tokens}")
    print(f"  llama.cpp  {median(theirs):6.2f} s")
    print(f"  wisecrack  {median(ours):6.2f} s   {median(theirs) / median(ours):.1f}x")


if __name__ == "__main__":
    main()
