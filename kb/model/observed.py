"""What the probe saw in the frames of a program that failed. Names, keys and code are the reader's text."""

from dataclasses import dataclass, field

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    code: str = ""  # of the expression there, if it is short and holds no text


@dataclass(frozen=True)
class Step:
    """A call, an operator or a layer that a value went through, as the source shows it."""

    name: str
    place: Place
    input: str = ""  # the code of what it was applied to
    layer: str | None = None  # the layer's path, if it is one
    after_layer: bool = False  # it was applied to something that came out of a layer
    without_grad: Place | None = None  # the `no_grad` that it ran under


@dataclass(frozen=True)
class Tensor:
    """A tensor, or an array if its device is `numpy`."""

    shape: Shape | None = None  # None for an operand that could not be worked out
    dtype: str = ""
    device: str = ""
    requires_grad: bool = False
    low: int | None = None  # the range of whole numbers
    high: int | None = None
    next_low: int | None = None  # the same without either end
    next_high: int | None = None
    distinct: int | None = None
    finite: bool | None = None  # of floats
    in_unit: bool | None = None  # whether they all lie between 0 and 1
    code: str = ""  # its name or expression
    made: Place | None = None  # where its variable last got a value
    reused: str = ""  # the one variable that it comes from, if its line uses that again
    history: tuple[Step, ...] = ()  # the newest first


@dataclass(frozen=True)
class Layer:
    path: str  # such as `model.head.fc1`
    kind: str
    is_torchs: bool
    settings: dict[str, bool | int | Shape]  # such as `in_features`
    training: bool
    weight: Tensor | None = None
    built: Place | None = None  # its constructor call, where that builds no other layer
    built_by: Place | None = None  # or else the code that builds it among others
    written: Place | None = None  # its own constructor call inside that, which builds others too
    in_loop: bool = False
    is_trained: bool = False
    is_unregistered: bool = False  # it is kept in a plain list
    is_unused: bool = False  # the source never reads its name


@dataclass(frozen=True)
class Loader:
    batch_size: int
    drop_last: bool


@dataclass(frozen=True)
class Config:
    """That of a Hugging Face model."""

    sizes: dict[str, int]
    place: Place | None


@dataclass(frozen=True)
class Checkpoint:
    saved: dict[str, Shape]
    wanted: dict[str, Shape]
    entries: dict[str, tuple[str, ...]]  # the keys of each dictionary of tensors within the saved one
    strict: bool


@dataclass(frozen=True)
class Observed:
    error: str  # the exception's type
    python: str = ""  # the interpreter's path
    place: Place | None = None  # the reader's own innermost line
    operation: str = ""  # a layer's class, or a function such as `cross_entropy`, `matmul` or `view`
    options: dict[str, int | Shape] = field(default_factory=dict)  # such as `dim`
    is_direct: bool = False  # the reader's line calls torch itself, with no library between
    operands: tuple[Tensor, ...] = ()
    argument: Tensor = Tensor()  # the first of the reader's own failing call
    entry: Tensor = Tensor()  # and of their outermost call of a model
    layer: str | None = None  # the path of the layer that failed
    layers: tuple[Layer, ...] = ()
    tensors: tuple[Tensor, ...] = ()  # in the reader's variables and datasets
    loaders: tuple[Loader, ...] = ()
    config: Config | None = None
    checkpoint: Checkpoint | None = None
    places: dict[str, Place] = field(default_factory=dict)  # by the name of their fact
    later: tuple[str, ...] = ()  # the names that the failing function would have gone on to call
    beside: tuple[
        str, ...
    ] = ()  # the names that are called after the failing lines, or in the loops round them
    without_grad: Place | None = None  # the `no_grad` round the failing line, which has unwound by now
    backwards: int = 0  # how many calls of `backward` the failing function has
    grad_enabled: bool = True
    allocated: int | None = None  # bytes on the GPU
