"""Short wordings that other programs print too count only where the report shows the right program."""

import pytest

CPU_BUILD = "AssertionError: Torch not compiled with CUDA enabled"
BAD_KEY = "_pickle.UnpicklingError: invalid load key, '\\x00'."
PORT = "RuntimeError: The server socket has failed to listen on any local network address. port: 41233"
FBGEMM = (
    "OSError: [WinError 126] The specified module could not be found. "
    'Error loading "C:\\env\\Lib\\site-packages\\torch\\lib\\fbgemm.dll" or one of its dependencies.'
)
SITE = "/env/lib/python3.11/site-packages"


def raised(path, source, error):
    return f'Traceback (most recent call last):\n  File "{path}", line 9, in start\n    {source}\n{error}'


@pytest.mark.parametrize(
    "text",
    [
        "Killed",
        "$ npm run build\nKilled",
        "$ ./server\nKilled: 9",
        "$ python train.py &\n$ kill -9 4121\nKilled",
        "$ timeout -s KILL 60 python train.py\nKilled",
        "Error: the mysql container stopped with exit code 137",
        "Error: the nginx worker was terminated with signal SIGKILL",
        "subprocess.CalledProcessError: Command 'ffmpeg' died with <Signals.SIGKILL: 9>.",
        BAD_KEY,
        raised("sessions.py", "user = cPickle.load(cookie)", BAD_KEY),
        "With torch 2.4:\n" + raised("data.py", "labels = pickle.load(file)", BAD_KEY),
        "[ERROR] camera.cpp:41 Invalid device id 3",
        "terminate called after throwing an instance of 'std::runtime_error'\n  what():  Invalid device id",
        "I exported it from PyTorch.\n[ERROR] runtime.cc:88 Invalid device id: 1",
        "Error: 400 Request Header Too Large",
        "error: cannot parse the packet: header too small",
        "org.apache.kafka.common.errors.SerializationException: Error while deserializing header",
        "Error: config name is missing",
        "Building wheel for cryptography\nerror: can't find Rust compiler",
        "ImportError: NumPy is not available, so plotting is off",
        "error: array dimension out of range",
        "zstd error: output size is too small",
        "Error: no file named notes.txt",
        "Error: can't load config for 'eslint-plugin-vue'",
        "Error: can't load the configuration of 'nginx'",
        "Error: can't load the model for 'orders'",
        "Error: file /etc/app/config.json not found",
        "fatal: repository not found for URL git@example.com:a/b.git",
        "Error: cannot join the room, as you are not in the authorized list",
        "Error: couldn't reach server at 'mirror.example.com' to download the update",
        "java.lang.IllegalStateException: Unrecognized configuration class com.example.App",
        "Error: unknown task deploy, available tasks are build, test",
        "Error: text input must be of type string",
        "Error: could not find response key 'data'",
        "error: multi-target not supported by this linker",
        "[ERROR] Target modules core, web not found",
        "Error: can't handle mix of tabs and spaces",
        'Error loading "Newtonsoft.Json.dll" or one of its dependencies.',
        "Error: environment variable DATABASE_URL expected, but not set",
        "java.net.BindException: The server socket has failed to bind to port 8080",
        "wgpu error: no supported GPU backend found",
        "Error: cache size limit reached",
        "ValueError: User name can't contain spaces",
        "AssertionError: class label 7 is invalid",
        "Error: tokens should be stored in the keychain, but it is locked",
        "RuntimeError: Incompatible Python version: need 3.10",
        "RuntimeError: Unknown model gpt-4o-mini",
        "ValueError: Expected 2D tensor, got 3D tensor",
        "Error: CAS client error: ticket validation failed",
        "ValueError: x must be larger than factor 2",
        "ValueError: Coordinate x is less than zero",
        "Error: cannot append the sheet because column names don't match",
        "CMake Error: this build requires the Accelerate library",
        "EXT4-fs error: block allocation on device sda1 failed",
        "Error: the macro got an empty parameter list",
        "adb: error: found at least two devices",
        "CUDA error: invalid device ordinal\n  current device: 0, at ggml-cuda.cu:132",
        "CUDA error: CUBLAS_STATUS_NOT_INITIALIZED\n  current device: 0, at ggml-cuda.cu:132",
    ],
)
def test_another_programs_error_is_not_claimed(first_failure, text):
    claimed = first_failure(text)
    assert (claimed and claimed.id) is None


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("$ python run.py\nKilled", "process-killed-oom"),
        ("Epoch 3: 41%\nKilled", "process-killed-oom"),
        ("Error: the training job stopped with exit code 137", "process-killed-oom"),
        (raised(f"{SITE}/torch/serialization.py", "pickle_module.load(f)", BAD_KEY), "checkpoint-corrupt"),
        (f"I downloaded best.pt.\n{BAD_KEY}", "checkpoint-corrupt"),
        ("_pickle.UnpicklingError: invalid load key, 'v'.", "checkpoint-corrupt"),
        ("_pickle.UnpicklingError: invalid load key, '<'.", "checkpoint-corrupt"),
        ("SafetensorError: Error while deserializing header: HeaderTooSmall", "checkpoint-corrupt"),
        ("AssertionError: Invalid device id", "cuda-invalid-ordinal"),
        ("ValueError: Config name is missing.", "datasets-config-name"),
        ("RuntimeError: Numpy is not available", "numpy2-abi"),
        ("IndexError: Dimension out of range", "dim-out-of-range"),
        ("OSError: Error no file named pytorch_model.bin", "pretrained-files-missing"),
        ("OSError: Can't load config for 'bert-base'", "pretrained-files-missing"),
        ("RuntimeError: multi-target not supported", "loss-target-shape"),
        ("ValueError: environment variable RANK expected, but not set", "ddp-not-initialized"),
        ("torch.OutOfMemoryError: Allocation on device", "cuda-out-of-memory"),
        ("KeyError: 'module name can\\'t contain \".\"'", "module-name-with-dot"),
        ("AssertionError: array([1]) (<class 'numpy.ndarray'>) invalid", "gym-invalid-action"),
        ("RuntimeError: Unknown model (vim_tiny)", "timm-unknown-model"),
        ("ValueError: Expected 2D Tensor, got 1D.", "torchaudio-save-shape"),
        ("ValueError: height:20 or width:300 must be larger than factor:28", "qwen-vl-image-too-thin"),
        ("ValueError: Coordinate 'right' is less than 'left'", "pil-box-corners"),
        ("ValueError: fp16 mixed precision requires a GPU (not 'cpu').", "cuda-not-available"),
        ("ValueError: fp16 mixed precision requires a GPU (not 'mps').", "trainer-fp16-without-gpu"),
        (CPU_BUILD, "cuda-not-available"),
        (
            raised("/envs/vllm/lib/site-packages/torch/cuda/__init__.py", "f()", CPU_BUILD),
            "cuda-not-available",
        ),
        (raised(f"{SITE}/vllm/worker/cpu_worker.py", "f()", CPU_BUILD), "vllm-cuda-call-without-cuda"),
        (f"I built it with VLLM_TARGET_DEVICE=tpu.\n{CPU_BUILD}", "vllm-cuda-call-without-cuda"),
    ],
)
def test_the_librarys_own_error_still_is(first_failure, text, failure):
    assert first_failure(text).id == failure


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FBGEMM, "torch-2-4-0"),
        (f"ROCM used to build PyTorch: N/A\n{FBGEMM}", "torch-2-4-0"),
        (f"I installed the ROCm build for my Radeon.\n{FBGEMM}", "rocm-runtime"),
        (f"The wheel is from TheRock.\n{FBGEMM}", "rocm-runtime"),
        (raised(f"{SITE}/vllm/distributed/parallel_state.py", "init_process_group(", PORT), "vllm-port-race"),
        (f"$ vllm serve a/b --port 8001\n{PORT}", "vllm-port-race"),
        (raised("/envs/vllm/lib/site-packages/torch/distributed/run.py", "run(args)", PORT), None),
        (f"I train on a TPU.\n{CPU_BUILD}", "no-nvidia-gpu"),
    ],
)
def test_the_cause_fits_the_build_and_the_program(first_failure, text, cause):
    first = first_failure(text).causes[0]
    assert (first.id if first.cue else None) == cause


KEYWORD = "TypeError: TrainingArguments.__init__() got an unexpected keyword argument"
NO_KEY = "OpenAIError: The api_key client option must be set either by passing api_key to the client"
OLD_NUMBA = "RuntimeError: Cannot install on Python version 3.11.11; only versions >=3.6,<3.10 are supported."
NO_SCRIPT = "FileNotFoundError: Couldn't find a dataset script at {} or any data file in the same directory."
MIXED_ARROW = "ValueError: pyarrow.lib.IpcWriteOptions size changed, may indicate binary incompatibility."


@pytest.mark.parametrize(
    ("text", "cause", "sure"),
    [
        ("AttributeError: cannot assign module before Module.__init__() call", "super-not-called", True),
        ("AttributeError: 'Wrapper' object has no attribute '_parameters'", "super-not-called", False),
        (f"{KEYWORD} 'evaluation_strategy'", "evaluation-strategy", True),
        (f"{KEYWORD} 'predict_with_generate'", "plain-arguments", True),
        (f"{KEYWORD} 'max_seq_length'", "setting-of-trl", False),
        (f"{KEYWORD} 'torch_empty_cache_steps'", "needs-upgrade", False),
        (NO_KEY, "not-in-environment", True),
        (f"I chose Ollama as the model.\n{NO_KEY}", "part-left-on-openai", False),
        (OLD_NUMBA, "outside-range", True),
        (f"Failed to build `llvmlite==0.36.0`\n{OLD_NUMBA}", "resolver-chose-old-numba", False),
        (NO_SCRIPT.format("/data/qa.csv/qa.csv.py"), "file-as-name", True),
        (NO_SCRIPT.format("/work/glue/glue.py"), "wrong-path", False),
        ("ValueError: Decompressed Data Too Large", "large-metadata", True),
        ("ValueError: Decompressed data too large for PngImagePlugin.MAX_TEXT_CHUNK", "large-metadata", True),
        (MIXED_ARROW, "not-restarted", False),
        (f"I run it on Colab.\n{MIXED_ARROW}", "not-restarted", True),
    ],
)
def test_a_cause_is_sure_only_where_the_report_settles_it(first_failure, text, cause, sure):
    first = first_failure(text).causes[0]
    assert (first.id, first.sure) == (cause, sure)


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("AttributeError: 'LightningDistributedModule' object has no attribute '_parameters'", "module-init"),
        ("ModuleNotFoundError: No module named 'langchain.schema.vectorstore'", "langchain-split"),
        ("TypeError: argument 'ids': 'NoneType' object cannot be interpreted as an integer", "tokenizer-dec"),
        ("TypeError: AsyncAnthropic.__init__() got an unexpected keyword argument 'proxies'", "openai-httpx"),
        ("TypeError: OwnPosthog.capture() takes 1 positional argument but 3 were given\nposthog", "chromadb"),
    ],
)
def test_a_near_wording_with_another_cause_is_left_alone(first_failure, text, failure):
    claimed = first_failure(text)
    assert not (claimed and claimed.id.startswith(failure))
