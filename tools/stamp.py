"""Write the setup cell and the launch links into the notebooks: python -m tools.stamp [NAME ...]

The repository's address is ADDRESS in tools/setup_cell.py. While it is empty, there are no links.
"""

import argparse
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.build_notebooks import ROOT, build, solutions

BRANCH = "main"
GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
COLAB = "https://colab.research.google.com/github"
BINDER = "https://mybinder.org/v2/gh"
# What stamping adds to a notebook, so that it can be taken out again.
LAUNCH_LINE = re.compile(r"\n\n\[Open in Colab\]\(.*")
COLAB_TWIN = re.compile(r" \(\[on Colab\]\([^)]*\)\)")
NOTEBOOK_LINK = re.compile(r"\]\(([\w-]+\.ipynb)(#[^)]*)?\)")
README_BLOCK = re.compile(r"(<!-- launch links -->\n).*?(<!-- end of launch links -->)", re.S)


def repository(cell: str) -> str | None:
    """The owner/name in the setup cell's address. Colab opens notebooks from GitHub alone."""
    if not (address := re.search(r'^ADDRESS = "(.*?)"', cell, re.MULTILINE)):
        raise SystemExit('tools/setup_cell.py needs a line ADDRESS = "...", in double quotes.')
    if not (github := GITHUB.fullmatch(address[1])) and address[1]:
        print(f"No launch links: {address[1]} is not of the form https://github.com/OWNER/NAME.")
    return github[1] if github else None


def colab(repo: str, name: str) -> str:
    return f"{COLAB}/{repo}/blob/{BRANCH}/notebooks/{name}"


def launch_links(repo: str, name: str, between: str) -> str:
    binder = f"{BINDER}/{repo}/{BRANCH}?urlpath=lab/tree/notebooks/{name}"
    return f"[Open in Colab]({colab(repo, name)}){between}[Open in Binder]({binder})"


def stamp(notebook: NotebookNode, name: str, cell: str, repo: str | None) -> None:
    """Replace the first code cell, and every link that an earlier stamp added."""
    next(c for c in notebook.cells if c.cell_type == "code").source = cell
    prose = [c for c in notebook.cells if c.cell_type == "markdown"]
    for text in prose:
        text.source = COLAB_TWIN.sub("", LAUNCH_LINE.sub("", text.source))
    if repo:
        for text in prose:  # the relative link stays, since it leads to the learner's own copy
            text.source = NOTEBOOK_LINK.sub(
                lambda link: f"{link[0]} ([on Colab]({colab(repo, link[1])}))", text.source
            )
        heading, newline, rest = prose[0].source.partition("\n")
        prose[0].source = f"{heading}\n\n{launch_links(repo, name, ' · ')}{newline}{rest}"


def title(path: Path) -> str:
    first = next(c for c in nbformat.read(path, 4).cells if c.cell_type == "markdown")
    return first.source.partition("\n")[0].lstrip("# ")


def with_links(readme: str, repo: str | None) -> str:
    """The README with a row of links for every notebook between its markers, or with none."""
    if not repo:
        return README_BLOCK.sub(r"\1\2", readme)
    if not README_BLOCK.search(readme):
        raise SystemExit(
            "Nothing written. README.md needs a line <!-- launch links --> and, after it, "
            "a line <!-- end of launch links -->."
        )
    rows = [f"| {title(path)} | {launch_links(repo, path.name, ' | ')} |" for path in solutions()]
    table = "\n".join(["", "| Notebook | Colab | Binder |", "|---|---|---|", *rows, "", ""])
    return README_BLOCK.sub(lambda block: block[1] + table + block[2], readme)


def main(names: list[str]) -> None:
    cell = (ROOT / "tools" / "setup_cell.py").read_text("utf-8").strip()
    repo, paths, readme = repository(cell), solutions(names), ROOT / "README.md"
    linked = with_links(readme.read_text("utf-8"), repo)
    build(paths)  # stops here, with nothing written, if a notebook holds a learner's work
    for path in paths:
        notebook = nbformat.read(path, 4)
        stamp(notebook, path.name, cell, repo)
        nbformat.write(notebook, path)
    build(paths)
    readme.write_text(linked, "utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of file names, such as 03")
    main(parser.parse_args().names)
