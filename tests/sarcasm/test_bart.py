import json

from tiny_bart import make_bart
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.sarcasm.bart import Bart


def test_comets_relations_swallow_the_spaces_around_them_as_in_its_training(tmp_path):
    folder = make_bart(tmp_path / "comet")
    size = len(json.loads((folder / "vocab.json").read_text()))
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 1024}')
    (folder / "added_tokens.json").write_text(json.dumps({"Causes": size, "[GEN]": size + 1}))

    _, tokenizer = Bart(find_checkpoint(str(folder), None, tmp_path), "float32", tmp_path)._loaded

    assert tokenizer.encode(" rain Causes [GEN]", add_special_tokens=False) == [
        tokenizer.convert_tokens_to_ids("Ġrain"),
        size,
        size + 1,
    ]
