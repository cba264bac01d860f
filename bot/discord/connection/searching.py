"""From a question and its attachments to an `Answer`, with none of the work on the event loop."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import aiohttp

from bot.discord.deciding.question import MOST_FILE_BYTES, Question, Unread, Upload, sort_uploads
from kb.answer import Answer
from kb.engine import Engine
from kb.errors import InputError
from kb.reading.decoding import decode
from kb.reading.notebooks import notebook_as_text
from kb.redaction import has_secret
from kb.scope import Scope

MOST_DOWNLOADING = 4  # questions whose files are in memory at once
_log = logging.getLogger(__name__)


class Searcher:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        # One thread: a second would add little but a rival to the event loop for the interpreter.
        self._thread = ThreadPoolExecutor(1, "search")
        self._room_for_files = asyncio.Semaphore(MOST_DOWNLOADING)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def answer(self, question: Question, scope: Scope) -> tuple[Answer, list[Unread]]:
        wanted, unread = sort_uploads(question.uploads)
        if not wanted:
            return await asyncio.wrap_future(self._thread.submit(self._search, question, [], unread, scope))
        async with self._room_for_files:
            files = [(upload.name, await _download(upload)) for upload in wanted]
            return await asyncio.wrap_future(
                self._thread.submit(self._search, question, files, unread, scope)
            )

    def _search(
        self, question: Question, files: list[tuple[str, bytes | None]], unread: list[Unread], scope: Scope
    ) -> tuple[Answer, list[Unread]]:
        texts, leaked = [question.text], False
        for name, data in files:
            if data is None:
                unread.append(Unread(name, "not fetched"))
                continue
            try:
                text = decode(data)
            except InputError:
                unread.append(Unread(name, "not text"))
                continue
            # The engine knows a notebook only when it stands alone, and sees only the cells that matter.
            cells = notebook_as_text(text)
            leaked = leaked or bool(cells and has_secret(text))
            texts.append(cells or text)
        try:
            answer = self.engine.answer("\n\n".join(filter(None, texts)), question.title, scope)
        except InputError:  # nothing was left to read
            answer = Answer("unknown")
        return replace(answer, leaked_secret=leaked or answer.leaked_secret), unread


async def _download(upload: Upload) -> bytes | None:
    """Not through discord.py, which gives no way to fetch a form's file after a restart."""
    data = bytearray()
    try:
        async with aiohttp.request("GET", upload.url, timeout=aiohttp.ClientTimeout(60)) as response:
            response.raise_for_status()
            async for chunk in response.content.iter_any():
                data += chunk
                if len(data) > MOST_FILE_BYTES:
                    return None
    except (aiohttp.ClientError, TimeoutError) as error:
        # Not the error's own words: they hold the signed address.
        _log.warning("an attachment could not be fetched: %s", getattr(error, "status", type(error).__name__))
        return None
    return bytes(data)
