"""From a question and its attachments to an `Answer`, with none of the work on the event loop."""

import asyncio
import logging
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from discord.http import Route

from bot.discord.policy.question import MOST_FILE_BYTES, Question, Unread, Upload, sort_uploads
from bot.discord.service.search_job import SearchJob
from indexer.downloading import download
from indexer.github.confirming import confirmed, unquoted
from kb import settings
from kb.advice.choosing import with_threads
from kb.engine import Engine
from kb.errors import InputError, KbError
from kb.model.answer import Answer
from kb.model.scope import Scope
from kb.pictures import reading

MOST_WAITING = 16  # searches at once, where each may wait for a language model or the package index
MOST_WITH_FILES = 3  # questions whose files are in memory at once
# A thread that scans megabytes keeps the interpreter from the event loop, and acknowledgements come late.
MOST_BYTES_ON_A_THREAD = 100_000
SECONDS_TO_CONFIRM, SECONDS_TO_FETCH = 10, 60
ATTACHMENT_SITES = ("https://cdn.discordapp.com/", "https://media.discordapp.net/")
_log = logging.getLogger(__name__)


class Searcher:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # One thread: a second would add little but a rival to the event loop for the interpreter.
        # But a search that waits for a server must not hold up the others.
        may_wait = settings.value_of("KB_LLM_URL") or settings.value_of("KB_ONLINE")
        self._thread = ThreadPoolExecutor(MOST_WAITING if may_wait else 1, "search")
        self._github_threads = ThreadPoolExecutor(4, "confirm")
        self._room_for_files = asyncio.Semaphore(MOST_WITH_FILES)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._github_threads.shutdown(wait=False, cancel_futures=True)

    async def answer(
        self, question: Question, scope: Scope, asked: bool = True
    ) -> tuple[Answer, list[Unread]]:
        """The answer, and the attachments that were not read."""
        answer, unread = await self._search(question, scope, asked)
        return await self._confirmed(answer), unread

    async def _confirmed(self, answer: Answer) -> Answer:
        """The answer with only the threads and comments that still stand. If GitHub is slow, only links."""
        if not answer.threads:
            return answer
        confirming = asyncio.wrap_future(self._github_threads.submit(confirmed, answer.threads))
        try:
            threads = await asyncio.wait_for(confirming, SECONDS_TO_CONFIRM)
        except TimeoutError:
            _log.warning("GitHub did not confirm the related threads in time, so their fixes are left out")
            threads = tuple(map(unquoted, answer.threads))
        return with_threads(answer, threads)

    async def _search(self, question: Question, scope: Scope, asked: bool) -> tuple[Answer, list[Unread]]:
        wanted, unread = sort_uploads(question.uploads)
        if any(upload.is_picture for upload in wanted) and not await self._needs_more(question.text):
            wanted = [upload for upload in wanted if not upload.is_picture]
        if not wanted:
            return (await self._run(SearchJob(question, scope, asked)))[0], unread
        async with self._room_for_files:
            files: list[tuple[str, bytes]] = []
            pictures: list[tuple[str, bytes]] = []
            for upload in wanted:
                data = await _download(upload)
                if data is None:
                    unread.append(Unread(upload.name, "not fetched"))
                elif upload.is_picture:
                    pictures.append((upload.name, data))
                else:
                    files.append((upload.name, data))
            answer, unusable = await self._run(
                SearchJob(question, scope, asked, tuple(files), tuple(pictures))
            )
        return answer, unread + unusable

    async def _needs_more(self, text: str) -> bool:
        return await asyncio.wrap_future(self._thread.submit(reading.needs_more, text))

    async def _run(self, job: SearchJob) -> tuple[Answer, list[Unread]]:
        # A picture takes seconds, for which it must not hold the one thread.
        if job.pictures or sum(len(data) for _, data in job.files) > MOST_BYTES_ON_A_THREAD:
            return await _in_another_process(job)
        return await asyncio.wrap_future(self._thread.submit(job.run, self._engine))


async def _in_another_process(job: SearchJob) -> tuple[Answer, list[Unread]]:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", SearchJob.__module__, stdin=pipe, stdout=pipe, start_new_session=True
    )
    try:
        output, _ = await process.communicate(pickle.dumps(job))
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode:
        raise KbError(f"the search of a large file or a picture ended with status {process.returncode}")
    result: tuple[Answer, list[Unread]] = pickle.loads(output)
    return result


async def _download(upload: Upload) -> bytes | None:
    """Not through discord.py, which gives no way to fetch a form's file after a restart."""
    most_bytes = reading.MOST_BYTES if upload.is_picture else MOST_FILE_BYTES
    try:
        return await download(upload.url, _is_discords, most_bytes, SECONDS_TO_FETCH)
    except InputError as error:
        _log.warning("an attachment could not be fetched. %s", error)
        return None


def _is_discords(url: str) -> bool:
    """Whether it is an attachment's address: on Discord's hosts for them, or beside the API in use."""
    api = urlsplit(Route.BASE)
    return url.startswith((*ATTACHMENT_SITES, f"{api.scheme}://{api.netloc}/attachments/"))
