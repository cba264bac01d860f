"""Errors that no Python traceback marks: other programs', and those quoted in a title or a sentence."""

import pytest

from kb.report_reader import read_report

START_UP = (
    'Traceback (most recent call last):\n  File "/srv/app/nodes.py", line 3, in load\n    import cv2\n'
    "ModuleNotFoundError: No module named 'cv2'\n"
)
HALF = "expected scalar type Half but found Float"


def root(text, title=""):
    error = read_report(text, title).error
    return error and (error.type, error.message)


@pytest.mark.parametrize(
    ("paste", "message"),
    [
        ("ops.cpp(31): error C2065: 'half': undeclared identifier", "'half': undeclared identifier"),
        (
            "nvcc fatal   : Unknown option '-x'\nninja: error: subcommand failed",
            "nvcc fatal   : Unknown option '-x'",
        ),
        (
            "/usr/bin/ld: cannot find -lnccl\ncollect2: error: ld returned 1 exit status",
            "/usr/bin/ld: cannot find -lnccl",
        ),
        ("ops.cpp:(.text+0x1f): undefined reference to at::ones", "undefined reference to at::ones"),
        ("CMake Error at CMakeLists.txt:9 (message):\n  No CUDA toolset here.", "No CUDA toolset here."),
        ("fit.sh: line 4: deepspeed: command not found", "deepspeed: command not found"),
        ("    CMake Error at a.cmake:8 (message):\n      No CUDA toolset here.", "No CUDA toolset here."),
        ("app.loader - ERROR - The tile is uneven", "The tile is uneven"),
        ("*** Error in `python': malloc(): memory corruption ***", "malloc(): memory corruption"),
        ("make: *** [check] Segmentation fault", "Segmentation fault"),
        ("zsh: killed     python fit.py", "killed"),
        (
            "thread 'main' panicked at src/lib.rs:4:9:\nindex past the end\nnote: run with X=1",
            "index past the end",
        ),
        ("thread '<unnamed>' panicked at 'no such piece', src/lib.rs:4:9", "no such piece"),
        ("libc++abi: terminating with uncaught exception of type c10::Error: bad archive", "bad archive"),
        ("GGML_ASSERT: ggml.c:12: n > 0\nAborted (core dumped)", "GGML_ASSERT: ggml.c:12: n > 0"),
        ("npm ERR! code E404\nnpm ERR! the package is gone", "the package is gone"),
        (
            "llama_model_load: error loading model: bad magic",
            "llama_model_load: error loading model: bad magic",
        ),
        ("!!! Exception during processing!!! The face model is absent.", "The face model is absent."),
        ("Error occurred when executing Upscale:\n\nThe tile is uneven", "The tile is uneven"),
        ("- **Exception Message:** The tile is uneven", "The tile is uneven"),
    ],
)
def test_another_program_states_its_failure(paste, message):
    error = read_report(paste).error
    assert (error.type, error.message, error.guessed) == (None, message, False)


@pytest.mark.parametrize(
    "line",
    [
        "LLVM ERROR: no layout for this slice",
        "cuda runtime error(11): invalid argument",
        "Memory access fault by GPU node-1",
        "Fatal error in launcher: Unable to create process using 'python.exe pip.exe'",
        "Gym cuda error: an illegal memory access was encountered",
        "Windows fatal exception: access violation",
        "symbol lookup error: ops.so: undefined symbol: tile",
        "terminate called without an active exception",
        "OpenCV(4.8.0) resize.cpp:9: error: (-215:Assertion failed) !empty()",
        "段错误 (核心已转储)",
        "已杀死",
    ],
)
def test_a_native_crash_is_kept_whole_and_outranks_the_abort_after_it(line):
    error = read_report(f"{line}\nAborted (core dumped)").error
    assert (error.message, error.guessed) == (line, False)


def test_a_build_step_that_failed_outranks_the_tools_round_it():
    steps = (
        "copying a.py -> build/lib",
        "error: can't find Rust compiler",
        "error: subprocess-exited-with-error",
        "× Building wheel for tokenizers did not run successfully.",
        "ERROR: Failed building wheel for tokenizers",
    )
    timed = "\n".join(f"12.{40 + n} {step}" for n, step in enumerate(steps))
    for log in ("\n".join(steps), timed):
        assert root(f"The error:\n{log}") == (None, "can't find Rust compiler")


def test_an_applications_verdict_outranks_the_rest_of_its_log():
    details = "- **Exception Type:** ValueError\n- **Exception Message:** The tile is uneven\n## Logs\n"
    own = 'Traceback (most recent call last):\n  File "/srv/app/tile.py", line 8, in cut\n    check()\n'
    assert root(details + START_UP) == ("ValueError", "The tile is uneven")
    report = read_report(f"{details}{START_UP}\n{own}ValueError: The tile is uneven")
    assert (report.error.message, report.own_frame.line) == ("The tile is uneven", 8)


def test_java_prints_the_cause_last():
    paste = (
        "java.lang.IllegalStateException: no engine\n\tat app.Main.run(Main.java:4)\n"
        "Caused by: java.lang.UnsatisfiedLinkError: no torch in path\n\tat app.Main.load(Main.java:9)"
    )
    assert root(paste) == ("UnsatisfiedLinkError", "no torch in path")


def test_killed_is_the_root_only_when_nothing_failed_before_it():
    peer = START_UP.replace("ModuleNotFoundError: No module named 'cv2'", "OSError: Connection reset by peer")
    assert root(f"Killed\n{peer}") == (None, "Killed")
    assert root(f"{peer}Killed") == ("OSError", "Connection reset by peer")


@pytest.mark.parametrize(
    "paste",
    [
        f'It stops with `RuntimeError("{HALF}")` on one card.',
        f"<class 'RuntimeError'> {HALF}",
        f"[RuntimeError] {HALF}",
        f"Runtime error {HALF}",
        f"RuntimeError; {HALF}",
        f"RuntimeError\n\n{HALF}",
        f"Exception has occurred: RuntimeError\n{HALF}",
        f"发生异常: RuntimeError   (note: full exception trace is shown)\n{HALF}",
        f"RuntimeError in the image encoder: {HALF}",
        f"ERROR 03-01 10:15:00 engine.py:7] RuntimeError('{HALF}')",
    ],
)
def test_a_type_needs_no_colon(paste):
    assert root(paste) == ("RuntimeError", HALF)


@pytest.mark.parametrize(
    ("around", "message"),
    [
        ("It keeps giving me the error: {}", "rope factor sits below one"),
        ("The error I get is:\n\n> {}", "rope factor sits below one"),
        ('The loader dies with "{}" every time', "rope factor sits below one"),
        ("I get {} although I installed it", "No module named 'einops'"),
        ("When I call fit, {}", "The kernel appears to have died."),
        ("起動すると「{}」と出ます", "Rope factor cannot sit below one"),
        ("При запуске выдает {} что делать", "Rope factor cannot sit below one"),
        ("提示{}，版本是最新的", "'Config' object has no attribute 'rope'"),
    ],
)
def test_a_message_is_cut_out_of_its_sentence(around, message):
    assert root(around.format(message)) == (None, message)


@pytest.mark.parametrize(
    "paste",
    [
        f"with fp16: RuntimeError: {HALF}",
        f'<span style="color:red">RuntimeError</span>: {HALF}',
        f'  File "/srv/net.py", line 3, in forward\n    return self.fc(x)RuntimeError: {HALF}',
    ],
)
def test_what_stands_before_the_type_does_not_hide_it(paste):
    assert root(paste) == ("RuntimeError", HALF)


@pytest.mark.parametrize(
    ("paste", "expected"),
    [
        ("zipfile.BadZipFile: File is not a zip file", ("BadZipFile", "File is not a zip file")),
        ("[WinError 126] The module is absent", (None, "[WinError 126] The module is absent")),
        (r"TypeError: \_\_init\_\_() lacks 'top\_k'", ("TypeError", "__init__() lacks 'top_k'")),
        (r"OSError: no C:\env\_libs", ("OSError", r"no C:\env\_libs")),
        (
            "TypeError: No cast of type\nint64\nto\nstring",
            ("TypeError", "No cast of type\nint64\nto\nstring"),
        ),
    ],
)
def test_the_type_and_the_whole_message_come_apart(paste, expected):
    assert root(paste) == expected


@pytest.mark.parametrize(
    "message",
    [
        "Unrecognized class <class\n'tiles.configuration_tiles.TileDecoderConfiguration'> for this model",
        "Input type (torch.FloatTensor) and weight type\n(torch.HalfTensor) should be the same",
    ],
)
def test_a_message_that_was_wrapped_at_a_word_is_read_to_its_end(message):
    assert root(f"ValueError: {message}\n(base) me@box:~$ ls") == ("ValueError", message)


@pytest.mark.parametrize("mark", ["**", "`"])
def test_markup_round_each_line_is_dropped(mark):
    lines = ('  File "/srv/net.py", line 3, in run', "    step()", "RuntimeError:", f"    {HALF}")
    assert root("\n".join(f"{mark}{line}{mark}" for line in lines)) == ("RuntimeError", HALF)


def test_a_heading_that_was_cut_short_is_completed_from_below():
    assert root(f"RuntimeError: {HALF[:18]}\n\nIt gives RuntimeError: {HALF}") == ("RuntimeError", HALF)


def test_a_librarys_warning_is_still_one_inside_a_sentence():
    warning = "Some weights of BertModel were not initialized"
    report = read_report(f'On loading I see "{warning}" twice')
    assert report.warnings == (report.error,)
    assert report.error.message == warning


@pytest.mark.parametrize(
    "paste",
    [
        "The command gives me an invalid syntax error. What is wrong?",
        '```\nwarnings.warn("urllib3 ({}) doesn\'t match the supported one")\n```',
        "node:9 [0] NCCL INFO Plugin libnccl-net.so: cannot open shared\n"
        " object file: No such file or directory",
    ],
)
def test_what_only_names_or_logs_an_error_is_none(paste):
    assert root(paste) is None


def test_a_title_with_little_under_it_may_be_the_error():
    title = "Cannot stack ragged rows."
    assert root("On the second batch.", title) == (None, title)
    assert root("We would like to batch rows of several lengths. " * 6, title) is None


def test_the_titles_error_outranks_one_that_was_survived():
    title = "'Sampler' object has no attribute 'sigmas'"
    assert root(f"{START_UP}Skipping this plug-in", title) == (None, title)


def test_the_titles_error_is_kept_beside_another_in_the_body():
    title, other = (
        "Cannot re-initialize CUDA in forked subprocess",
        "filter() got an unexpected keyword argument",
    )
    report = read_report(f"And a second error:\n`{other}`", title)
    assert [error.message for error in (report.error, *report.others)] == [other, title]


@pytest.mark.parametrize(
    ("line", "versions"),
    [
        (
            "ImportError: cannot import name 'X' from 'transformers'. transformers==4.52.1",
            {"transformers": "4.52.1"},
        ),
        (
            "ImportError: tokenizers>=0.14 is required, but found tokenizers==0.13.3.",
            {"tokenizers": "0.13.3"},
        ),
        ("KeyError: 'llama' and I use transformers 4.27.1", {"transformers": "4.27.1"}),
        ("ImportError: this needs a newer release. Install it with `peft==0.9.0`", {}),
    ],
)
def test_a_version_on_the_errors_line_counts_unless_it_is_only_wanted(line, versions):
    assert read_report(line).versions == versions


@pytest.mark.parametrize(
    "paste",
    [
        "<ipython-input-4-0a1b2c> in <module>\n----> 7 y = net(x)\n\n"
        "/srv/envs/experiments/lib/python3.10/site-packages/to\n"
        "rch/nn/modules/linear.py in forward(self, input)\n"
        "--> 114 return F.linear(input)\n\n",
        "RuntimeError Traceback (most recent call last) <ipython-input-4-0a1b2c> in () ----> 7 y = net(x) "
        "2 frames "
        "/srv/lib/site-packages/torch/nn/linear.py in forward(self) --> 114 return F.linear(input) ",
        "RuntimeError Traceback (most recent call last) Input In [4], in <cell line: 7>() ----> 7 y = net(x) "
        "File /srv/lib/site-packages/torch/nn/linear.py:114 in forward --> 114 return F.linear(input) ",
    ],
)
def test_a_wrapped_or_flattened_notebook_traceback_keeps_the_own_frame(paste):
    frame = read_report(f"{paste}RuntimeError: {HALF}").own_frame
    assert (frame.line, frame.code) == (7, "y = net(x)")


@pytest.mark.parametrize(
    "prefix", ["[stderr] ", "node1: ", "gpu-3: [rank3]: ", "10:00:00 [ERROR] [app.x:12] "]
)
def test_a_bare_type_is_found_behind_any_log_prefix(prefix):
    lines = ("    assert rows > 0", "AssertionError", "Shutting down")
    assert root("It stops:\n" + "\n".join(prefix + line for line in lines)) == ("AssertionError", "")


@pytest.mark.parametrize(
    "message",
    [
        "cannot import\nname 'AdamW' from 'transformers'",
        "Expected all tensors\nto be on the same device, but found at least two devices",
        "Legacy autograd function\nwith non-static forward method is\ndeprecated.",
        "Wrong shape for input_ids (shape\nSize([39])) or attention_mask",
        "The detected CUDA version (12.2) mismatches the version that was used to compile\nPyTorch (11.7).",
    ],
)
def test_a_message_is_read_to_its_end_however_narrowly_it_was_wrapped(message):
    assert root(START_UP.replace("No module named 'cv2'", message))[1] == message


@pytest.mark.parametrize("after", ["any clue", "import cv2", "step 4 done", "python fit.py --fast"])
def test_what_follows_a_whole_message_is_not_a_part_of_it(after):
    assert root(START_UP + after)[1] == "No module named 'cv2'"


def test_the_details_that_opencv_prints_under_its_error_are_part_of_it():
    error = "OpenCV(4.12.0) :-1: error: (-5:Bad argument) in function 'line'"
    _, message = root(f"{error}\n> Overload resolution failed:\n>  - Can't parse 'pt1'\n\nWhat is wrong?")
    assert message == f"{error}\nOverload resolution failed:\n- Can't parse 'pt1'"
