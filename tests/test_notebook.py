from pathlib import Path

import nbformat
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_example_goes_from_a_frame_to_a_table_a_plot_and_latex(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLES / "compare.ipynb", as_version=4)

    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": EXAMPLES}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    *_, merged = (output["text/html"] for output in shown if "text/html" in output)
    assert all(f">{row}</th>" in merged for row in ("by count", "capitals", "Likey", "kpminer"))
    assert any("P@10 (%)" in output.get("image/svg+xml", "") for output in shown)
    assert any(r"\begin{tabular}" in output.get("text", "") for output in outputs)
