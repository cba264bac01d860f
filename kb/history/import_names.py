"""What to install for an import name.

Curated, because an import name is no safe guess: on PyPI it may be a stranger's package, or nobody's yet.
Names whose usual owner is not on PyPI under any name (`apex`, `clip`, `detectron2`) are left out.
"""

from kb.history.storage import history_of

_DIFFERENT = {
    "absl": "absl-py",
    "attr": "attrs",
    "Bio": "biopython",
    "bs4": "beautifulsoup4",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python",
    "Cython": "Cython",
    "dateutil": "python-dateutil",
    "distutils": "setuptools",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "faiss": "faiss-cpu",
    "ffmpeg": "ffmpeg-python",
    "fitz": "PyMuPDF",
    "git": "GitPython",
    "google.protobuf": "protobuf",
    "grpc": "grpcio",
    "hydra": "hydra-core",
    "ignite": "pytorch-ignite",
    "imblearn": "imbalanced-learn",
    "IPython": "ipython",
    "jwt": "PyJWT",
    "Levenshtein": "Levenshtein",
    "llama_cpp": "llama-cpp-python",
    "mpl_toolkits": "matplotlib",
    "open_clip": "open-clip-torch",
    "OpenGL": "PyOpenGL",
    "OpenSSL": "pyOpenSSL",
    "PIL": "Pillow",
    "pptx": "python-pptx",
    "pywt": "PyWavelets",
    "ruamel": "ruamel.yaml",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "skopt": "scikit-optimize",
    "tensorboardX": "tensorboardX",
    "torchcrf": "pytorch-crf",
    "umap": "umap-learn",
    "whisper": "openai-whisper",
    "win32api": "pywin32",
    "yaml": "PyYAML",
    "zmq": "pyzmq",
}
# Installed under their import name, with hyphens for underscores.
_SAME = """
    accelerate addict aiohttp albumentations av basicsr bitsandbytes boto3 catboost chardet click colorama
    datasets decord deepspeed dgl diffusers dill easydict einops evaluate fairscale fairseq fastai fastapi
    filelock fire flash_attn flask flax fsspec ftfy fvcore gdown gensim gradio gym gymnasium h5py
    huggingface_hub imageio ipywidgets jax jieba jinja2 joblib jsonlines keras kornia langchain librosa
    lightgbm lightning lmdb loguru lpips lxml matplotlib mlflow mmengine monai moviepy networkx nibabel
    ninja nltk numba numpy omegaconf onnx onnxruntime onnxscript open3d openai openpyxl optimum optuna
    packaging pandas peft plotly prettytable psutil pyarrow pycocotools pydantic pydub pygame pytest
    pytorch_lightning pytz ray regex requests rich rouge_score sacrebleu sacremoses safetensors scipy
    seaborn sentence_transformers sentencepiece seqeval setuptools shapely six skorch soundfile spacy
    statsmodels streamlit sympy tabulate tensorboard tensorflow termcolor tf_keras thop tiktoken timm
    tokenizers toml torch torch_geometric torchaudio torchcodec torchinfo torchmetrics torchsummary
    torchtext torchvision tqdm transformers trimesh trl typing_extensions ultralytics unidecode unsloth
    urllib3 uvicorn vllm wandb webdataset wheel xformers xgboost yacs
"""
DISTRIBUTIONS = {name: name.replace("_", "-") for name in _SAME.split()} | _DIFFERENT


def distribution_of(import_name: str) -> str | None:
    if import_name in DISTRIBUTIONS:
        return DISTRIBUTIONS[import_name]
    history = history_of(import_name)  # a library that the user added
    return history.distribution if history else None
