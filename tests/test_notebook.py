import nbformat
import polars as pl
import pytest
from nbclient import NotebookClient
from PIL import Image

from drawing import draw_blocks
from studies import PROJECT, Study, tiny_settings


@pytest.mark.slow
def test_the_notebook_goes_from_a_folder_to_a_table_and_a_plot(tmp_path, tiny):
    for seed in range(4):
        draw_blocks(tmp_path / f"my photos/{seed}.png", seed)
    study = Study(tmp_path / "study").configure(**tiny_settings(tiny))
    notebook = nbformat.read(PROJECT / "docs/notebook.ipynb", as_version=4)
    setup = next(cell for cell in notebook.cells if cell.cell_type == "code")
    setup.source = setup.source.replace('RESOURCES / "demo" / "cartoons"', '"my photos"')

    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    scores = pl.read_csv(study.folder / "results/table2.csv")
    assert scores.select("method", "n_images").rows() == [("simple", 4), ("cot", 4), ("ircot", 4)]
    assert f"{scores['div1'][2]:.3f}" in outputs[-1].text.partition(r"\midrule")[2]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert Image.open(study.folder / "scores.png").width > 1000
