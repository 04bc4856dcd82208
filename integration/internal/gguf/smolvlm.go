//go:build integration

// Package gguf converts the official SmolVLM-256M-Instruct weights to the two files that
// llama.cpp loads, because llama.cpp's own converter needs Python and PyTorch. Start with
// [FromSmolVLM].
package gguf

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	textWidth, textHeads, keyHeads = 576, 9, 3
	headSize                       = textWidth / textHeads
	vocabulary                     = 49280
	// longestSide is half the official value, which leaves a quarter of the tiles to encode.
	longestSide = 1024
)

// FromSmolVLM reads model.safetensors, tokenizer.json and chat_template.json in dir. They must
// be that model's files, because its dimensions are hard-coded here.
func FromSmolVLM(dir, modelPath, projectorPath string) error {
	tensors, err := readTensors(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		return err
	}
	text, vision := textMetadata(), visionMetadata()
	if err := addTokenizer(text, dir); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t, to := tensors[name], text
		if strings.Contains(name, "vision_model") || strings.Contains(name, "connector") {
			to = vision
		} else if strings.Contains(name, "q_proj") || strings.Contains(name, "k_proj") {
			t.data = interleave(t.data)
		}
		to.add(tensorNames.Replace(name), t)
	}
	return errors.Join(text.save(modelPath), vision.save(projectorPath))
}

var tensorNames = strings.NewReplacer(
	"lm_head", "output", "model.text_model.embed_tokens", "token_embd", "model.text_model.norm", "output_norm",
	"model.text_model.layers", "blk", "input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"model.connector.modality_projection.proj", "mm.model.fc", "model.vision_model.post_layernorm", "v.post_ln",
	"model.vision_model.embeddings.patch_embedding", "v.patch_embd", "model.vision_model.embeddings.position_embedding", "v.position_embd",
	"model.vision_model.encoder.layers", "v.blk", "layer_norm1", "ln1", "layer_norm2", "ln2",
	"mlp.fc1", "ffn_up", "mlp.fc2", "ffn_down", "self_attn.out_proj", "attn_out",
)

func withMetadata(metadata map[string]any) *file {
	f := &file{}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		f.set(key, metadata[key])
	}
	return f
}

func textMetadata() *file {
	return withMetadata(map[string]any{
		"general.architecture": "llama", "llama.block_count": 30, "llama.context_length": 8192, "llama.vocab_size": vocabulary,
		"llama.embedding_length": textWidth, "llama.feed_forward_length": 1536,
		"llama.attention.head_count": textHeads, "llama.attention.head_count_kv": keyHeads,
		"llama.attention.layer_norm_rms_epsilon": 1e-5, "llama.rope.freq_base": 1e5, "llama.rope.dimension_count": headSize,
		"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "smollm", "tokenizer.ggml.add_bos_token": false,
		"tokenizer.ggml.bos_token_id": 1, "tokenizer.ggml.eos_token_id": vocabulary - 1,
	})
}

func visionMetadata() *file {
	grey := []float32{0.5, 0.5, 0.5}
	return withMetadata(map[string]any{
		"general.architecture": "clip", "clip.has_vision_encoder": true, "clip.projector_type": "idefics3", "clip.use_gelu": true,
		"clip.vision.block_count": 12, "clip.vision.embedding_length": 768, "clip.vision.feed_forward_length": 3072,
		"clip.vision.attention.head_count": 12, "clip.vision.attention.layer_norm_epsilon": 1e-6,
		"clip.vision.image_size": 512, "clip.vision.patch_size": 16, "clip.vision.preproc_image_size": longestSide,
		"clip.vision.image_mean": grey, "clip.vision.image_std": grey,
		"clip.vision.projection_dim": textWidth, "clip.vision.projector.scale_factor": 4,
	})
}

func addTokenizer(f *file, dir string) error {
	const normal, control = 1, 3
	var source struct {
		Template string `json:"chat_template"`
		Added    []struct {
			ID      int
			Content string
		} `json:"added_tokens"`
		Model struct {
			Vocab  map[string]int
			Merges [][2]string
		}
	}
	for _, name := range []string{"tokenizer.json", "chat_template.json"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = json.Unmarshal(data, &source)
		}
		if err != nil {
			return err
		}
	}
	tokens, kinds := make([]string, vocabulary), make([]int32, vocabulary)
	for token, id := range source.Model.Vocab {
		tokens[id], kinds[id] = token, normal
	}
	for _, token := range source.Added {
		tokens[token.ID], kinds[token.ID] = token.Content, control
	}
	var merges []string
	for _, pair := range source.Model.Merges {
		merges = append(merges, pair[0]+" "+pair[1])
	}
	f.set("tokenizer.ggml.tokens", tokens)
	f.set("tokenizer.ggml.token_type", kinds)
	f.set("tokenizer.ggml.merges", merges)
	f.set("tokenizer.chat_template", source.Template)
	return nil
}

// interleave reorders each attention head's rows: rotary embedding pairs rows i and i+32 in
// transformers, but adjacent rows in llama.cpp.
func interleave(data []byte) []byte {
	const rowBytes = 2 * textWidth
	out := make([]byte, 0, len(data))
	for head := range slices.Chunk(data, headSize*rowBytes) {
		for i := range headSize {
			from := i/2 + i%2*headSize/2
			out = append(out, head[from*rowBytes:][:rowBytes]...)
		}
	}
	return out
}

type tensor struct {
	Shape   []int
	Offsets [2]int `json:"data_offsets"`
	data    []byte
}

func readTensors(path string) (map[string]tensor, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	headerEnd := 8 + binary.LittleEndian.Uint64(data)
	var tensors map[string]tensor
	if err := json.Unmarshal(data[8:headerEnd], &tensors); err != nil {
		return nil, err
	}
	delete(tensors, "__metadata__")
	for name, t := range tensors {
		t.data = data[headerEnd:][t.Offsets[0]:t.Offsets[1]]
		tensors[name] = t
	}
	return tensors, nil
}
