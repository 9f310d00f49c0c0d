# Table 1's chain of thought. The label stays English, because the reader of the reply looks for it.
question: |-
  この画像に付ける面白い一言を、日本語で考えてください。まず考えを順を追って書きます。
  最後の行は「Caption:」で始め、その後に一言を書いてください。
sampling: {max_tokens: 1200}
