"""From an unsaved edit of a cudnn-frontend 1.31.0 kernel to its diagnostics, in a warm server.

usage: python -m benchmarks.editor
"""

import asyncio
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from benchmarks.speed import BARRIER, KERNEL
from benchmarks.timing import LOCKSTEP, commit_all, conclude
from tests.releases import cudnn_frontend

EDITS = 15


async def update_seconds(root: Path, *options: str) -> float:
    """Each text is new to the server. The time includes its wait for more typing."""
    client, uri = LanguageClient("benchmark", "1"), (root / KERNEL).as_uri()
    published = asyncio.Queue[lsp.PublishDiagnosticsParams]()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda sent: published.put_nowait(sent))

    async def diagnostics_of(version: int) -> list[lsp.Diagnostic]:
        while True:
            sent = await published.get()
            if (sent.uri, sent.version) == (uri, version):
                return list(sent.diagnostics)

    await client.start_io(LOCKSTEP, "lsp", "--root", str(root), *options)
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    text, times = (root / KERNEL).read_text(), []
    opened = lsp.TextDocumentItem(uri, "python", 0, text)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(opened))
    await diagnostics_of(0)
    for version in range(1, EDITS + 2):
        edited = text.replace(BARRIER, BARRIER.replace("()", f"({version})"))
        change = lsp.TextDocumentContentChangeWholeDocument(edited)
        named, start = lsp.VersionedTextDocumentIdentifier(version, uri), time.perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(named, [change]))
        if not any(found.code == "unported-change" for found in await diagnostics_of(version)):
            sys.exit("the edit got no diagnostic")
        times.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return statistics.median(times[1:])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LOCKSTEP_CACHE_DIR"] = f"{scratch}/cache"
        root = shutil.copytree(cudnn_frontend("1.31.0"), Path(scratch, "root"))
        commit_all(root)
        runs = {"with the pack": ["--config", "cudnn-frontend"], "with no rules": []}
        seconds = {name: asyncio.run(update_seconds(root, *more)) for name, more in runs.items()}
    conclude({f"seconds to an update, {name}": (own, 0.3) for name, own in seconds.items()})


if __name__ == "__main__":
    main()
