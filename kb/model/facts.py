"""What a cause's `observed` rule may read and its advice may quote. `kb.probe.facts` works them out."""

from dataclasses import dataclass, fields

from kb.model.failure import Fact
from kb.model.observed import Place, Shape

Words = tuple[str, ...]


@dataclass
class Facts:
    """Whatever is not known is None or empty. A place `p` is read as its code, and `p_at` as `file:line`."""

    op: str = ""  # the layer's class, or the function or operator: `Linear`, `cross_entropy`, `add`
    here: Place | None = None  # the reader's failing expression
    entry_point: Place | None = None  # the reader's outermost call of a model
    entry_shape: Shape | None = None  # of that call's first argument
    entry_code: str = ""
    growing: str = ""  # the same, if it is a batch of ids that a loop generates more of
    sequence: str = ""  # what to call the ids otherwise
    last_argument: str = ""  # of the failing expression, if that is a call with two
    is_direct: bool = False  # the reader's line calls torch itself, with no library between
    criterion: Place | None = None  # where the loss that failed was built
    later: Words = ()  # what the failing function would have gone on to call
    trains: bool = False  # a `backward` or `step` follows, or is in the same loop

    # The first operand, which for broadcasting is the larger, and the second.
    x: Shape | None = None
    y: Shape | None = None
    x_code: str = ""
    y_code: str = ""
    x_dtype: str = ""
    y_dtype: str = ""
    x_device: str = ""
    y_device: str = ""
    x_steps: Words = ()  # the calls that it went through since the last layer with weights
    y_steps: Words = ()
    x_history: Words = ()  # all the calls and layers that it went through
    joint_history: Words = ()  # those of both
    x_strides: Shape | None = None  # of the layers that x went through and y did not
    y_layer: str = ""  # the last layer with weights that y went through and x did not
    y_built: Place | None = None
    y_kernel: int | None = None
    y_stride: int | None = None
    only_last_differs: bool = False  # of all the operands
    mask: Shape | None = None  # an attention layer's, if it got just one
    x_finite: bool = False
    x_in_unit: bool = False
    y_uncut: str = ""  # its code without a last index
    y_variable: str = ""  # the one variable that it comes from, if its line uses that again
    y_part: str = ""  # or else its code
    y_cast: str = ""  # the call that gives it the type which the loss takes, if it has another
    y_made: Place | None = None  # where y last got its value
    y_reduced: Place | None = None  # the `sum` or the like that it comes straight from
    dim: int | None = None  # of a `cat`
    classes: int | None = None  # of a `one_hot`
    sizes: Shape | None = None  # asked of a `view`
    reshaped: Place | None = None  # the last `view(-1, n)` that x went through
    reshaped_input: str = ""
    reshaped_before_layer: bool = False
    flattened: Place | None = None  # the last `flatten` or `view` that it went through
    pooled: Place | None = None  # a `mean` or the like since the last layer
    converted: Place | None = None  # where it became a tensor
    over_batch: Place | None = None  # an `argmax` along `dim=0` on either side
    last_of_first_axis: Place | None = None  # a `[-1]` on a recurrent layer's output
    on_cpu: str = ""  # the code of the operand that is on the CPU, where the other is not
    other_device: str = ""

    # What could be done with x.
    channels_first: str = ""  # the call that moves its last axis to the channels' place
    side: int | None = None  # that of the square images which its rows could be
    fewer_heads: int | None = None  # the most heads, up to those asked for, that divide its width

    # How the two differ.
    differing: Shape | None = None  # the axes of x on which they clash
    axis: int | None = None  # the first of those
    is_taken: bool = False  # some layer takes the sum of all the operands' sizes on it
    fitted: str = ""  # the index that lines y's axes up with x's, such as `[:, None]`
    fitted_shape: Shape | None = None
    new_axis: int | None = None  # if that adds only one
    is_ambiguous: bool = False  # y fits another way too
    to_fit: str = ""  # the call that gives y the shape of x
    y_lead: str = ""  # the start of an index that cuts y's axis before last
    stride_between: int | None = None  # how many times y's sides are x's
    smaller: str = ""  # of two parts to join, `x` or `y`
    larger: str = ""
    smaller_code: str = ""
    larger_code: str = ""
    lacking_axis: int | None = None  # where the smaller lacks one
    expansion: str = ""  # the sizes for the `expand` that repeats it to fit

    # The labels or ids: in the whole dataset where that was found, and without the ignored label.
    low: int | None = None
    high: int | None = None
    next_low: int | None = None
    next_high: int | None = None
    distinct: int | None = None
    count: int | None = None
    is_whole: bool = False  # they are not just one batch's
    padded: Place | None = None  # the call that padded them
    are_positions: bool = False

    # The layer that failed. Or else the one that takes a `view`'s result, or the one that gave x.
    layer: str = ""
    kind: str = ""
    wants: int | None = None  # its `in_features`, or the like
    gives: int | None = None
    size_in: str = ""  # the names of those two arguments
    size_out: str = ""
    rank: int | None = None  # that of a batch for it, if it is a convolution
    kernel: int | None = None
    stride: int | None = None
    padding: int | None = None
    padding_idx: int | None = None
    states: int | None = None  # layers times directions, if it is recurrent
    batch_first: bool = False
    weight_dtype: str = ""
    weight_device: str = ""
    is_first: bool = False  # no layer with weights comes before it
    container: str = ""  # the `Sequential` in which it follows another
    built: Place | None = None  # the reader's line that built it
    built_call: str = ""  # its own constructor call, which `upto_in` and `after_in` split round `wants`
    upto_in: str = ""
    after_in: str = ""
    upto_out: str = ""
    after_out: str = ""
    in_name: str = ""  # the variables that the call takes its two sizes from
    out_name: str = ""
    built_by: str = ""  # or else the code that builds it among others
    written: Place | None = None  # its own constructor call inside that
    in_loop: bool = False
    loop_in: str = ""  # the code of its two sizes there
    loop_out: str = ""
    layer_here: str = ""  # what the failing line calls it
    head_run: Place | None = None  # where it was run, if it gave x
    is_trained: bool = False  # it has been trained, or the program loads weights
    loaded: Place | None = None  # where it does
    is_unregistered: bool = False  # it is in a plain list
    model: str = ""  # the variable that holds the whole model

    # Its neighbours.
    previous: str = ""
    previous_kind: str = ""
    previous_gives: int | None = None
    previous_built: Place | None = None
    before_gives: int | None = None  # of the layer that was built before it, which need not have run
    after: str = ""  # the layer that was built after it
    next_wants: int | None = None
    unused_result: str = ""  # a variable that has the size it takes
    skipped: str = ""  # a layer that was not run, and would lead from x's size to `wants`
    skipped_here: str = ""
    rnn: str = ""  # the last recurrent layer that x went through
    rnn_built: Place | None = None
    rnn_size: int | None = None
    rnn_directions: int | None = None
    rnn_batch_first: bool = False
    has_step_labels: bool = False  # some variable is shaped as x's first and last axes

    # Signs that the layer or the `view` has the right size.
    other_use: Place | None = None  # another call of the layer, or an earlier one of a module that holds it
    has_run: bool = False  # it has taken another input
    spare: str = ""  # a sibling of its kind that fits x and is never called
    suspect: Place | None = None  # an index, a reduction or a transpose, before which x fitted
    last_step: str = ""  # what to write there, if that takes the last feature of a sequence
    fitting_variable: str = ""  # one that may hold the result of the layer built before it

    loader: Place | None = None  # the `DataLoader` that x came from
    batch_sizes: Shape | None = None  # of the loaders in sight
    is_dropped: bool = False  # all of them drop their last batch
    config: Place | None = None  # the call that set a Hugging Face model's sizes
    config_name: str = ""  # what that calls
    config_size: str = ""  # the name there of the size that the layer takes
    is_hugging_face: bool = False
    max_positions: int | None = None
    vocabulary: int | None = None
    given: Shape | None = None  # the first argument of the reader's failing call

    # Gradients.
    no_grad: Place | None = None  # the block or decorator that the forward pass ran under
    grad_enabled: bool = True
    grad_off: Place | None = None  # a `set_grad_enabled(False)`
    frozen: Place | None = None  # a `requires_grad = False`
    cut: Place | None = None  # the step after a trainable layer that has no gradient
    cut_by: str = ""
    cut_input: str = ""
    cut_list: str = ""  # the same, if that step is a `torch.tensor` of a variable
    rebound: Place | None = None  # a `w = w - ...` under `no_grad`
    cut_scores: str = ""  # the same, if that step picks a class
    backwards: int | None = None  # how many calls of `backward` the failing function has
    carried: Place | None = None  # a tensor with a graph that one step of the loop hands to the next
    stale: Place | None = None  # the code of one that is made before the loop
    is_frozen: bool = False  # there are layers, and none can be trained
    has_layers: bool = False
    any_tracked: bool = False  # some variable requires a gradient

    # After an error on a GPU, from what is on the CPU.
    allocated_mib: int | None = None
    stray_labels: str = ""  # a variable whose largest value is no class of the last layer
    stray_ids: str = ""  # or no row of the embedding
    stray_high: int | None = None
    stray_limit: int | None = None

    # A checkpoint.
    model_code: str = ""
    model_made: Place | None = None
    state_code: str = ""
    strict: bool = True
    missing: int | None = None  # how many keys
    unexpected: int | None = None
    first_missing: str = ""
    first_unexpected: str = ""
    entry: str = ""  # the key under which the weights are
    extra_prefix: str = ""  # on the saved keys, without its dot
    lacking_prefix: str = ""  # on the model's
    renamed_from: Words = ()
    renamed_to: Words = ()
    old_name: str = ""  # if only one was renamed
    new_name: str = ""
    in_order: str = ""  # the model's code, if all the keys on both sides pair off in order
    is_deeper: bool = False  # the keys on one side only are further layers of a stack
    saved_depth: int | None = None  # how many layers that stack has
    wanted_depth: int | None = None
    misfit: str = ""  # the first layer whose weights have another shape
    misfits: int | None = None  # how many such layers there are
    is_last: bool = False  # that layer is the model's last
    saved: Shape | None = None
    wanted: Shape | None = None
    saved_size: int | None = None  # the first sizes in which those differ, as the layer is given them
    wanted_size: int | None = None
    saved_rnn: str = ""  # the kind of that layer in the checkpoint, if it is another recurrent one

    def by_name(self) -> dict[str, Fact]:
        """The facts that are known, in the form that sums and advice read."""
        known: dict[str, Fact] = {}
        for name, value in vars(self).items():
            if isinstance(value, Place):
                known[f"{name}_at"] = (f"{value.file}:{value.line}",)
                value = value.code
            if value is not None and value != "":
                known[name] = (value,) if isinstance(value, str) else value
        return known


PLACES = tuple(field.name for field in fields(Facts) if field.type == Place | None)
NAMES = frozenset([*(field.name for field in fields(Facts)), *(f"{name}_at" for name in PLACES)])
# Words that we make from numbers alone, and so may go into a repro.
GENERATED = ("y_cast", "fitted", "to_fit", "channels_first", "smaller", "larger")
