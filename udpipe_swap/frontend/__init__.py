"""Raw text to tokens and sentences, by Stanza or by the native tokenizer."""
