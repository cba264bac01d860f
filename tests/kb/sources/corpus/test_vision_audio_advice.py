"""Which cause leads for errors of images, audio, graphs and environments, and which are other people's."""

import pytest

import kb


def failing(error, line="run(batch)", path="main.py"):
    return f'Traceback (most recent call last):\n  File "{path}", line 9, in main\n    {line}\n{error}'


OPENCV = "cv2.error: OpenCV(4.8.0) /io/opencv/modules/imgproc/src/color.cpp:182: error: "
EMPTY = OPENCV + "(-215:Assertion failed) !_src.empty() in function 'cvtColor'"
FROM_ARRAY = "TypeError: Cannot handle this data type: "
UNPICKLABLE = "TypeError: cannot pickle '_thread.lock' object"
SWIG = "error: command 'swig' failed: No such file or directory"
SOUNDFILE = "soundfile.LibsndfileError: Error opening 'out.wav': Format not recognised."

ROWS = [
    (failing(EMPTY, "rgb = cv2.cvtColor(cv2.imread(p), 4)"), "opencv-empty-image", False, "image's path"),
    (failing(EMPTY, "rgb = cv2.cvtColor(frame, 4)"), "opencv-empty-image", False, "if not ok: break"),
    (failing(FROM_ARRAY + "(1, 1, 3), <f4"), "pil-fromarray-type", True, "x.clip(0, 1) * 255"),
    (failing(FROM_ARRAY + "(1, 1, 224), |u1"), "pil-fromarray-type", True, "transpose(1, 2, 0)"),
    (failing("TypeError: Invalid shape (3, 32, 32) for image data"), "imshow-shape", True, "permute"),
    (failing("TypeError: Invalid shape (784,) for image data"), "imshow-shape", False, "reshape(28, 28)"),
    (failing(SOUNDFILE, "sf.write('out.wav', y, sr)"), "soundfile-cannot-open", True, "audio.T"),
    (failing(SOUNDFILE, "y, sr = sf.read('out.wav')"), "soundfile-cannot-open", False, "FFmpeg"),
    (failing("audioread.exceptions.NoBackendError"), "audio-no-decoder", True, "ffmpeg"),
    (
        failing("TypeError: mfcc() takes 0 positional arguments but 2 were given"),
        "librosa-keyword-only",
        True,
        "mfcc(y=y, sr=sr)",
    ),
    (
        failing("gymnasium.error.NameNotFound: Environment `PongNoFrameskip` doesn't exist."),
        "gym-environment-not-registered",
        False,
        "import ale_py",
    ),
    (
        failing("AttributeError: 'OrderEnforcing' object has no attribute 'config'"),
        "gym-wrapper-attribute",
        True,
        "env.unwrapped.config",
    ),
    (f"Building wheel for box2d-py (setup.py) ... error\n{SWIG}", "gym-box2d-missing", True, "Box2D"),
    (failing(UNPICKLABLE, "torch.save(model, path)"), "save-whole-model-unpicklable", True, "state_dict()"),
]

OTHERS = [
    (f"Building wheel for faiss-cpu (setup.py) ... error\n{SWIG}", "gym-box2d-missing"),
    (failing(UNPICKLABLE, "dumps(value)", "ray/_private/serialization.py"), "save-whole-model-unpicklable"),
    (failing("AttributeError: 'GlobalStorage' object has no attribute 'pos'"), "pyg-no-split-masks"),
    (failing("KeyError: 'info'", "title = video['info']"), "pycocotools-info-missing"),
    (
        failing("KeyError: 7", "self._engine.get_loc(key)", "pandas/core/indexes/base.py"),
        "dataset-pandas-index",
    ),
    (failing("AttributeError: 'NoneType' object has no attribute 'shape'", "x.shape"), "opencv-empty-image"),
]


@pytest.mark.parametrize(("text", "failure", "sure", "says"), ROWS)
def test_the_advice(text, failure, sure, says):
    answer = kb.search(text)
    assert (answer.failures[0].id, answer.advice.sure) == (failure, sure)
    assert says in answer.advice.text.split("\n\n")[0]


@pytest.mark.parametrize(("text", "failure"), OTHERS)
def test_the_same_words_from_elsewhere_are_not_claimed(text, failure):
    answer = kb.search(text)
    assert answer.verdict != "known" or answer.failures[0].id != failure
