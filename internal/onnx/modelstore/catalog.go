// Package modelstore lists the ONNX models, stores them in a folder and downloads them on
// request. Start with [Store].
package modelstore

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// The files of a model, named as in its repository.
const (
	Graph = "inference.onnx"
	// Config holds a recognizer's alphabet.
	Config = "inference.yml"
)

// Model is a PaddlePaddle repository on huggingface.co, at one revision.
type Model struct {
	// Name is the model's folder in a store.
	Name     string
	Revision string
	Files    []File
}

// File is a model file, pinned by size and hash.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

// Size returns the total size of the model's files.
func (m Model) Size() (size int64) {
	for _, f := range m.Files {
		size += f.Size
	}
	return size
}

// DefaultTier is the default size of the PP-OCR models. The tiny tier supports little more
// than a third as many characters.
const DefaultTier = "small"

// Tiers lists the sizes of PP-OCR, fastest first.
func Tiers() []string { return []string{"tiny", "small", "medium"} }

// Layout returns the layout model.
func Layout() Model { return byName("PP-DocLayoutV3") }

// All lists every model.
func All() []Model { return slices.Clone(catalog) }

const otherScriptSuffix = "_PP-OCRv5_mobile_rec"

// recognizerByScript maps an ISO 15924 script to the prefix of its recognizer's name. "" is
// the tier's default, which reads Latin, Chinese and Japanese. The others read their script
// and English.
var recognizerByScript = map[string]string{
	"Latn": "", "Hans": "", "Hant": "", "Jpan": "",
	"Kore": "korean", "Arab": "arabic", "Cyrl": "cyrillic", "Grek": "el", "Deva": "devanagari", "Thai": "th", "Taml": "ta", "Telu": "te",
}

// ForOCR selects the text detector and the recognizer for a tier and a list of language codes.
func ForOCR(tier string, languages []string) (detector, recognizer Model, err error) {
	if !slices.Contains(Tiers(), tier) {
		return Model{}, Model{}, fmt.Errorf("there is no OCR tier %q; use %s", tier, strings.Join(Tiers(), ", "))
	}
	detector, recognizer = byName("PP-OCRv6_"+tier+"_det"), byName("PP-OCRv6_"+tier+"_rec")
	chosenBy := ""
	for _, code := range languages {
		tag, _ := language.Parse(code)
		script, _ := tag.Script()
		prefix, known := recognizerByScript[script.String()]
		if !known || tag == language.Und {
			return Model{}, Model{}, fmt.Errorf("PP-OCR has no recogniser for --lang %s; use a code such as en or ko, or --ocr-engine tesseract", code)
		}
		if script.String() == "Latn" {
			continue
		}
		wanted := byName("PP-OCRv6_" + tier + "_rec")
		if prefix != "" {
			wanted = byName(prefix + otherScriptSuffix)
		} else if tier == "tiny" && script.String() == "Jpan" {
			return Model{}, Model{}, errors.New("the tiny tier has no kana, and cannot read Japanese; use --ocr-tier small")
		}
		if chosenBy != "" && wanted.Name != recognizer.Name {
			return Model{}, Model{}, fmt.Errorf("no PP-OCR recogniser reads both %s and %s; name one, or use --ocr-engine tesseract", chosenBy, code)
		}
		recognizer, chosenBy = wanted, code
	}
	return detector, recognizer, nil
}

// ForOtherScripts lists the recognizers for the scripts that the default one lacks.
func ForOtherScripts() []Model {
	return slices.DeleteFunc(All(), func(m Model) bool { return !strings.HasSuffix(m.Name, otherScriptSuffix) })
}

// HasCJK reports whether a list of language codes has Chinese or Japanese.
func HasCJK(languages []string) bool {
	return slices.ContainsFunc(languages, func(code string) bool {
		script, _ := language.Make(code).Script()
		return slices.Contains([]string{"Hans", "Hant", "Jpan"}, script.String())
	})
}

func byName(name string) Model {
	return catalog[slices.IndexFunc(catalog, func(m Model) bool { return m.Name == name })]
}

var catalog = []Model{
	{"PP-OCRv6_tiny_det", "2ba1506c0380b8f0b03dd142459aac66d4421f6c", []File{
		{Graph, 1780590, "193bab7a04fca699a6c82e6abb5b81bdb28177f0abd4062552b04908dafb19f8"},
	}},
	{"PP-OCRv6_tiny_rec", "2612ab37152ae0a677521bae4e1e3d4fb4cf7c30", []File{
		{Graph, 4462639, "9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6"},
		{Config, 55571, "66170210bad538e83fff3c4a3867e547d6bf20b50d64b20347c4b913f3034ea1"},
	}},
	{"PP-OCRv6_small_det", "28fe5895c24fd108c19eb3e8479f4ab385fbfc62", []File{
		{Graph, 9880512, "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e"},
	}},
	{"PP-OCRv6_small_rec", "b8f84f0b80c529de40b4fbb3544b84fa7233a513", []File{
		{Graph, 21159378, "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634"},
		{Config, 150579, "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1"},
	}},
	{"PP-OCRv6_medium_det", "61323801669c338b7891481ec7bac61ce31b576a", []File{
		{Graph, 62032837, "eb13b44b25bb36f89528b68720af8a61d9cf381176107f465db1757b65d086e1"},
	}},
	{"PP-OCRv6_medium_rec", "50c7eacafc52fa7bcf4194e8cd08e46f8558504b", []File{
		{Graph, 76554979, "9c09abf0957f7968c7586464b7397b84ad2387a0497a351af40e9acc71b673ba"},
		{Config, 150580, "991b700facf5b50a7de193468207d5f4255b538dde0d312ae3b7c7a9b6873129"},
	}},
	{"korean_PP-OCRv5_mobile_rec", "5c6f574b8e2230adf4287b33e736d71b9fabd28e", []File{
		{Graph, 13418787, "92f0b7785e64fc9090106a241cf4c1eb97472824558272751b88a2a4476d3a08"},
		{Config, 96039, "f757fa1c40e99edcf27e9cce879b93eb2a51fa46f5ef39095689b8c37dd75998"},
	}},
	{"arabic_PP-OCRv5_mobile_rec", "14aaedcd75825982689ecf5cd64ab33ee083215a", []File{
		{Graph, 7998947, "799113ebf267fbe742deb99eb36e8d42c9ddc5291ceacf92add41b4d52a59110"},
		{Config, 6165, "21368419e6c016c31db55d316d59e11c128e1913e6e6fe10287084710043d3a6"},
	}},
	{"cyrillic_PP-OCRv5_mobile_rec", "2cef88145434beb8afa9dd82d77d799eb1ad7b29", []File{
		{Graph, 8048799, "5371ee1ddaa7983cc62d0818d99e982b6804638c85e4f960d59a574094e172e5"},
		{Config, 6991, "5c76cc91fa98410178a09f498db10050d0ec1634a660053d3005ab7be581f501"},
	}},
	{"el_PP-OCRv5_mobile_rec", "8152b89d2ee0e1d4c92decab75fe75e5e3d836b6", []File{
		{Graph, 7808735, "2acf17fcaea2bc81b878e311e6263b8885f48bb03796f75f9f30ed3242bbaa6d"},
		{Config, 3317, "17d85b2fe2d2f24cd4ab07bcbc33e0c126859b956ced36e281dc65e2d0c1f0bf"},
	}},
	{"devanagari_PP-OCRv5_mobile_rec", "251aec19e36739540d35e2cc943f6aa7503b98e5", []File{
		{Graph, 7912311, "cb789212ce96c69d3e74728ae4309d179281d68cb3945d0616b67cafab41c986"},
		{Config, 5027, "9bd172dd26440c8ce94d1cde5d5baea6aefdc7cf3c5c8492e0beedef656d4e54"},
	}},
	{"th_PP-OCRv5_mobile_rec", "1d4adbbafb1034a2fd6618498575b81ea7b69f69", []File{
		{Graph, 7891015, "27618be66018f8598ac0a526a593f9f1cebf794e7eded93428e8fb016e537f5f"},
		{Config, 4667, "f6ba7fefc38ca1ff398ddafa75d67d16e0b3757c4e6c833adffee98a981766c9"},
	}},
	{"ta_PP-OCRv5_mobile_rec", "0db89798af0d5218fad9ea7ace0557526e9077f1", []File{
		{Graph, 7885691, "c6d2b682d2a0ea4cb1fccdba295976f93fd439964d16cdc666cadef531accbee"},
		{Config, 4579, "88a28f5a1bb30cabe38a0985cb5e6619fa4f0c7c78e57a08274674228c5219a6"},
	}},
	{"te_PP-OCRv5_mobile_rec", "f1197c83430241c58c64b0952b3a80366d04eeba", []File{
		{Graph, 7898759, "8238bfc46d4cffe720ed6706e3842802467343497428693ff2bfb4e6b3caa36b"},
		{Config, 4795, "acebbe53f1831bf28ddfed75aedf58225d7aa5d09100c1d5a9140a2a53b137ce"},
	}},
	{"PP-DocLayoutV3", "46bbdf188bb0a772c08aed74882ce7e51a8f1ea6", []File{
		{Graph, 130502049, "45bf71750b00739a41fc209f132eb104a4d6b5bb29483c9078164d8b87cf28ba"},
	}},
}
