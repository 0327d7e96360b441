"""Causal language models in this process, through Hugging Face transformers. Needs the `transformers` extra."""

import ctypes
import gc
import platform
import threading
from collections.abc import Mapping
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer


class TransformersModel:
    def __init__(self, name: str, max_new_tokens: int) -> None:
        self._max_new_tokens = max_new_tokens
        self._one_at_a_time = threading.Lock()  # A tokenizer must not be shared between threads.
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._network = AutoModelForCausalLM.from_pretrained(name)

    def generate(self, prompt: str) -> str:
        """The greedy continuation of `prompt`."""
        with self._one_at_a_time:
            inputs = self._tokenizer(prompt, return_tensors="pt")
            length = inputs.input_ids.shape[1]
            if not length:
                raise ValueError("the prompt is empty")
            tokens = self._network.generate(
                **inputs,
                max_new_tokens=self._max_new_tokens,
                do_sample=False,
                pad_token_id=self._tokenizer.eos_token_id,
            )
            return str(self._tokenizer.decode(tokens[0, length:], skip_special_tokens=True))

    def unload(self) -> None:
        del self._network, self._tokenizer
        gc.collect()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)  # Otherwise glibc keeps the freed weights in its heap.


class TransformersBackend:
    """A model is named by its id on the Hugging Face Hub, or by a folder. It runs on the CPU."""

    in_process = True

    def __init__(self, max_new_tokens: int = 20) -> None:
        self._max_new_tokens = max_new_tokens

    def load(self, model: str, options: Mapping[str, Any]) -> TransformersModel:
        return TransformersModel(model, self._max_new_tokens)
