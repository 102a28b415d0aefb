"""OpenAI-compatible servers on loopback: a scripted one, and llama.cpp with a small real model."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

import servers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def completion(content, finish="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text},
    }
    return 200, {}, json.dumps({"choices": [choice]})


class Scripted(ThreadingHTTPServer):
    """`reply(text)` gives the status, headers and body for a paper's text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers = [], []
        self.reply = lambda text: completion({"classes": [], "links": []})

    def texts(self):
        return [request["messages"][-1]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        status, headers, body = self.server.reply(request["messages"][-1]["content"])
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted():
    with Scripted() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def llama(folder):
    """Yields the API's address. The model is fetched from Hugging Face, or from its cache."""
    _write_gguf(folder / "model.gguf")
    port = servers.free_port()
    command = ["llama-server", "-m", "model.gguf", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--offline", "--parallel", "1", "--threads", "1", "--ctx-size", "4096"]
    with servers.running(command, folder, f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


def _write_gguf(path):
    """llama.cpp's own converter needs PyTorch, which nothing else here does."""
    import gguf
    import safetensors
    from huggingface_hub import snapshot_download

    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    source = Path(snapshot_download(MODEL, allow_patterns=files))
    config, tokenizer = (json.loads((source / name).read_bytes()) for name in files[:2])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.deserialize((source / files[-1]).read_bytes()):
        bfloat16 = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        values = (bfloat16.astype(np.uint32) << 16).view(np.float32)
        if count := heads.get(name.split(".")[-2]):  # the two libraries pair rotated rows otherwise
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2)
            values = values.reshape(tensor["shape"])
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim > 1 else gguf.GGMLQuantizationType.F32
        name = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
