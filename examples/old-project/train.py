"""Written for the transformers of 2023. Try `kb check examples/old-project`."""

from transformers import AdamW, AutoModel, TrainingArguments

model = AutoModel.from_pretrained("bert-base-uncased")
optimizer = AdamW(model.parameters())
arguments = TrainingArguments("out", evaluation_strategy="epoch")
