"""Reports for the bot to answer."""

FLOAT_IDS = """My tagger crashes on the first batch.

```python
ids = torch.Tensor([vocabulary[word] for word in sentence])
scores = tagger(ids)
```

```
Traceback (most recent call last):
  File "/home/user/tagger/train.py", line 41, in forward
    vectors = self.embedding(ids)
  File "/usr/lib/python3/site-packages/torch/nn/functional.py", line 2551, in embedding
    return torch.embedding(weight, input, padding_idx, scale_grad_by_freq, sparse)
RuntimeError: Expected tensor for argument #1 'indices' to have one of the following scalar types: \
Long, Int; but got torch.FloatTensor instead (while checking arguments for embedding)
```
"""
FLOAT_IDS_FAILURE = "embedding-indices-not-integer"


def project_error(message, function="load_shards"):
    return f"""```
Traceback (most recent call last):
  File "/srv/run.py", line 3, in <module>
    main()
  File "/srv/trainer/shards.py", line 88, in {function}
    raise ValueError(problem)
ValueError: {message}
```
"""
