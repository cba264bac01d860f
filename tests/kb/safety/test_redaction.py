import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.safety import redaction
from kb.safety.redaction import MASK, has_secret, redact

# Assembled here, so that no scanner takes this file for a leak.
BODY = "aB3dE5gH7j" * 9
HEX = "0a1b2c3d4e" * 4
UUID = "-".join(HEX[:length] for length in (8, 4, 4, 4, 12))
JWT = "ey" + "J" + BODY[:20] + ".ey" + "J" + BODY[:30] + "." + BODY[:43]

SECRETS = {
    "github": ("", "ghp" + "_" + BODY[:36]),
    "github, fine-grained": ("", "github" + "_pat_" + BODY[:22] + "_" + BODY[:59]),
    "hugging face": ("token='", "hf" + "_" + BODY[:34]),
    "after an escaped line break": ("\\n", "hf" + "_" + BODY[:34]),
    "after chinese": ("密钥是", "hf" + "_" + BODY[:34]),
    "openai": ("", "sk" + "-" + BODY[:48]),
    "openai project": ("", "sk" + "-proj-" + BODY[:30] + "_-" + BODY[:30]),
    "anthropic": ("", "sk" + "-ant-api03-" + BODY),
    "aws id": ("", "AK" + "IA" + BODY[:16].upper()),
    "aws secret": ("aws_secret_access_key = ", BODY[:38] + "/+"),
    "slack": ("", "xox" + "b-1234567890-" + BODY[:24]),
    "slack webhook": ("https://hooks.slack.com/services/", "T01/B02/" + BODY[:24]),
    "discord": ("", "M" + BODY[:23] + "." + BODY[:6] + "." + BODY[:38]),
    "discord webhook": ("https://discord.com/api/webhooks/123/", BODY[:68]),
    "wandb": ("wandb login ", HEX),
    "wandb variable": ("WANDB_API_KEY=", HEX),
    "google": ("", "AI" + "za" + BODY[:35]),
    "web token": ("", JWT),
    "bearer": ("Authorization: Bearer ", BODY[:24]),
    "basic": ("Authorization: Basic ", BODY[:22] + "=="),
    "query": ("https://example.com/f?a=1&token=", BODY[:24]),
    "private key": (
        "",
        f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{BODY[:64]}\nab==\n-----END RSA PRIVATE KEY-----",
    ),
    "private key, cut off": ("", f"-----BEGIN PRIVATE {'KEY'}-----\\n{BODY[:64]}\\n{BODY[:64]}"),
    "github app": ("", "ghs" + "_123456_" + JWT),
    "gitlab": ("", "glpat" + "-" + BODY[:20]),
    "groq": ("", "gsk" + "_" + BODY[:52]),
    "xai": ("", "xai" + "-" + BODY[:80]),
    "nvidia": ("", "nvapi" + "-" + BODY[:30] + "_" + BODY[:33]),
    "replicate": ("", "r8" + "_" + BODY[:37]),
    "pypi": ("", "pypi" + "-AgEI" + BODY),
    "databricks": ("", "dapi" + HEX[:32]),
    "hugging face oauth": ("", "hf" + "_oauth_" + JWT),
    "perplexity": ("", "pplx" + "-" + BODY[:48]),
    "langsmith": ("", "lsv2" + "_pt_" + HEX[:32] + "_" + HEX[:10]),
    "npm": ("", "npm" + "_" + BODY[:36]),
    "docker hub": ("", "dckr" + "_pat_" + BODY[:27]),
    "stripe": ("", "sk" + "_live_" + BODY[:24]),
    "markdown escape in a token": ("", "hf" + "\\_" + BODY[:34]),
    "markdown escapes in a name": ("a\\_b MY\\_API\\_KEY=", BODY[:9] + "\\_" + BODY[:20]),
    "variable": ("export KAGGLE_KEY=", HEX[:32]),
    "variable with an ending": ("SECRET_KEY_BASE=", HEX),
    "powershell": ('$env:MISTRAL_API_KEY = "', BODY[:32]),
    "dockerfile": ("ENV COMET_API_KEY ", BODY[:25]),
    "argument": ('OpenAI(api_key="', HEX[:32]),
    "annotated": ('api_key: str = "', BODY[:32]),
    "os.environ": ('os.environ["CO_API_KEY"] = "', BODY[:40]),
    "second argument": ('setdefault("AZURE_KEY", "', HEX[:32]),
    "call": ('set_token("', BODY[:32]),
    "list": ("api_keys=['", BODY[:32]),
    "flag": ("vllm serve m --api-key ", "team-" + HEX),
    "flag with a uuid": ("--api-key='", UUID),
    "header": ("x-api-key: ", BODY[:32]),
    "json": ('{"clientSecret": "', BODY[:5] + "~" + BODY[:30]),
    "json in a string": ('{\\"key\\": \\"', HEX[:32]),
    "yaml": ("  access_token: ", BODY[:32]),
    "yaml, on the next line": ("token:\n    ", BODY[:32]),
    "kubernetes": ("- name: API_TOKEN\n  value: ", BODY[:32]),
    "xml": ("<password>", BODY[:20]),
    "bold label": ("**API key:** `", BODY[:32]),
    "sentence": ("my token is ", BODY[:32]),
    "azure connection": ("AccountName=a;AccountKey=", BODY[:40] + "+/" + BODY[:44] + "=="),
    "azure signed url": (
        "https://a.example.test/c?sv=2022-11-02&sig=",
        BODY[:20] + "%2B" + BODY[:22] + "%3D",
    ),
    "google signed url": ("https://example.test/o?X-Goog-Signature=", HEX * 12),
    "cloudfront signed url": ("https://example.test/o?a=1&amp;Signature=", BODY[:40] + "~" + BODY[:9] + "__"),
    "key in a query": ("https://example.test/v1?key=", BODY[:32]),
    "cookie": ("Cookie: session=", BODY[:32]),
    "curl": ("curl -s -u ann:", "Tr0ub4dor"),
    "docker login": ("docker login -u ann -p ", "Tr0ub4dor"),
    "password variable": ("PGPASSWORD=", "Tr0ub4dor!"),
    "password flag": ("--password ", "Tr0ub4dor"),
}


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_is_masked_and_nothing_else(name):
    label, secret = SECRETS[name]
    text = f"before {label}{secret} after"
    assert has_secret(text)
    assert redact(text) == f"before {label}{MASK} after"
    assert not has_secret(redact(text))


@pytest.mark.parametrize("password", ["s3cret-Pw", "p@ss1word", "ghp" + "_" + BODY[:36]])
def test_credentials_in_a_url(password):
    assert redact(f"https://me:{password}@example.com/r") == f"https://me:{MASK}@example.com/r"


NEAR_A_NAME = [
    "Incorrect API key provided: @@",
    'api_key=SecretStr("@@")',
    "DB_PASS=@@",
    'token=b"@@"',
    'api_key=f"@@"',
    'api_key: Optional[str] = "@@"',
    'os.getenv("API_KEY", default="@@")',
    "| api_key | @@ |",
    'API_KEY=(\n    "@@"\n)',
    'api_key = """@@"""',
    'token = args.token or "@@"',
    'const apiKey: string | undefined = "@@";',
    'parser.add_argument("--api-key", type=str, default="@@")',
    'secret: Annotated[str, Field()] = "@@"',
    "${API_KEY:=@@}",
    "API_KEY ?= @@",
    'token <- "@@"',
    '#define API_KEY "@@"',
    '<add key="ApiKey" value="@@"/>',
    "<td>Token</td><td>@@</td>",
    '{"name": "API_TOKEN", "value": "@@"}',
    "api_key: >-\n    @@",
    "api_keys:\n  - @@",
    "My key:\n\n```text\n@@\n```",
    "the token that I used was @@, and it fails",
    "Invalid token (@@)",
    "api_key\t@@",
    "api_key,@@",
    "token \u2192 \u201c@@\u201d",
    "API_KEY2=@@",
    "smtp.pass = @@",
    "{user: ann, pass: @@}",
    'auth=("ann", "@@")',
    "MY_VERY_LONG_SERVICE_KEY:@@",
    "**Secret**: **@@**",
    "?key=@@&page=2#section",
]


@pytest.mark.parametrize("form", NEAR_A_NAME)
@pytest.mark.parametrize("value", [BODY[:32], HEX[:32]])
def test_a_random_value_near_a_name_is_masked_whatever_stands_between(form, value):
    assert redact(form.replace("@@", value)) == form.replace("@@", MASK)


@pytest.mark.parametrize(
    "value", ["k3$9!" + BODY[:32], "$9#" + BODY[:32] + "!x", "k3$9!x@7v^2q&8z*w4%m(1p)6t#5r"]
)
def test_a_value_with_symbols_is_masked_whole(value):
    assert redact(f'SECRET_KEY = "{value}"') == f'SECRET_KEY = "{MASK}"'


def test_both_parts_of_a_key_are_masked():
    assert redact(f"FAL_KEY={UUID}:{HEX[:32]}") == f"FAL_KEY={MASK}:{MASK}"


def test_values_that_end_at_a_delimiter():
    assert redact(f"https://{HEX}@example.test/r.git") == f"https://{MASK}@example.test/r.git"
    assert redact('connect(password="open-sesame")') == f'connect(password="{MASK}")'
    assert BODY[:32] not in redact(f"${{API_KEY:-{BODY[:32]}}}")
    assert redact(f"The key is {BODY[:32]}.") == f"The key is {MASK}."


@pytest.mark.parametrize(
    "alphabet", [HEX, string.ascii_letters + string.digits, string.ascii_lowercase + HEX]
)
def test_nearly_every_random_value_beside_a_name_is_masked(alphabet):
    chance = random.Random(0)
    values = ["".join(chance.choices(alphabet, k=32)) for _ in range(500)]
    assert sum(has_secret(f"SERVICE_KEY={value}") for value in values) >= 490


@pytest.mark.parametrize(
    "text",
    [
        "hf" + "_" + "x" * 34,
        "hf_xxxx",
        "hf_hub_download(repo_id, filename)",
        "Authorization: Bearer $HF_TOKEN",
        "Authorization: Bearer YOUR_API_KEY_GOES_HERE_1",
        "https://user:password@example.com and https://user:${TOKEN}@example.com",
        "http://localhost:8080/a@b",
        "task-" + BODY[:40],
        f"commit {HEX}",
        f"wandb @ git+https://example.com/w@{HEX}",
        f"wandb broke in commit {HEX}",
        f"We changed the signature {HEX}.",
        f'revision="{HEX}"',
        f"cache_key={HEX}",
        f"GPG_KEY: {HEX.upper()}",
        f"apt-key adv --recv-keys {HEX[:16].upper()}",
        f"KeyError: '{HEX[:32]}'",
        f"key=/root/.cache/huggingface/hub/snapshots/{HEX}",
        f"token_file={HEX}",
        'pad_token="<|endoftext|>", eos_token="<|reserved_special_token_250|>"',
        "tokenizer='meta-llama/Meta-Llama-3.1-405B-Instruct-FP8'",
        "model_key: Qwen/Qwen2.5-VL-72B-Instruct-AWQ",
        'Missing keys: "model.layers.0.self_attn.q_proj.weight"',
        "size mismatch for key roi_heads.box_predictor.cls_score.bias",
        "key='Wav2Vec2ForSequenceClassification'",
        "key: InceptionResnetV2/Conv2d_1a_3x3/BatchNorm/beta",
        "first_token_time=1742818393.490636 first token: 0.04074668884277344s",
        "signature: _ZN3c104cuda20CUDACachingAllocator9allocatorE",
        "api_key=os.environ.get('OPENAI_API_KEY'), password=args.password2, token=my_access_token_2",
        "hf_oauth_authorized_org_and_expiration_minutes: 480",
        f'from_pretrained(name, token=True, revision="{HEX}")',
        f"The token bug was fixed in {HEX}.",
        f"use_auth_token broke with {HEX}",
        f"Fix the missing key ({HEX})",
        f"invalid token, see https://github.com/Acme/Vision/commit/{HEX}",
        f"token=True\ntransformers@{HEX}",
        f"Invalid token (Request ID: {UUID})",
        f"Invalid token. (Request ID: Root=1-{HEX[:8]}-{HEX[:24]};{UUID})",
        f"num_scheduled_tokens={{chatcmpl-{HEX[:32]}: 1}}",
        f"no token in ~/.cache/huggingface/hub/blobs/{HEX}",
        f"no token in C:\\hub\\snapshots\\{HEX[:32]}",
        f"forward pass {HEX[:32]}",
        f"the public key is not available: NO_PUBKEY {HEX[:16].upper()}",
        f"The key is wrong, and that is all that I can say about what happened in {HEX[:32]}",
        'token=True, repo="hf-internal-testing/tiny-random-GPTNeoXForCausalLM"',
        "needs a token for TheBloke/CapybaraHermes-2.5-Mistral-7B-GPTQ",
        "needs a token for MaziyarPanahi/Llama3SQLv2x8B4bitGGUF",
        "Missing key(s): 'InceptionV3/Conv2d1a3x3/weights'",
        "key=0x00007f3a2c1d4e50",
    ],
)
def test_placeholders_and_lookalikes_are_left(text):
    assert not has_secret(text)
    assert redact(text) == text


PARTS = [part for pair in SECRETS.values() for part in pair] + [MASK, " ", "\\", "@", "://", '"', "wandb"]
PARTS += [part for form in NEAR_A_NAME for part in form.split("@@")]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=8).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once
    assert has_secret(text) == (once != text)


@pytest.mark.parametrize(
    ("pattern", "opening"),
    [
        (r"AIza(\w+)", "aiza"),
        (r"(?i:bearer) (\w+)", "bearer"),
        (r"keys?=(\w+)", "key"),
        (r"ab{0,2}(\w+)", "a"),
        (r"(?i:one|two)=(\w+)", ""),
        (r"(?i:maybe)?=(\w+)", ""),
        (r"(?i:on(?:e)s|two)=(\w+)", ""),
    ],
)
def test_a_pattern_is_passed_over_only_for_lack_of_what_it_must_begin_with(pattern, opening):
    assert redaction._opening(pattern) == opening


@pytest.mark.parametrize("before", ["İİİ ", "\ud800 "])
def test_a_name_in_capitals_is_found_after_letters_with_no_plain_lower_case(before):
    assert redact(f"{before}API_KEY={BODY[:32]}") == f"{before}API_KEY={MASK}"
