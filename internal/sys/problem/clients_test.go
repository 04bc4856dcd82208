package problem

import "testing"

func TestForClient(t *testing.T) {
	for message, want := range map[string]string{
		"the document is locked; give its password with --password":                      "the document is locked; send it again with its password",
		"a picture has more than 9 pixels; raise --pixel-limit":                          "a picture has more than 9 pixels; ask the server's operator to raise the pixel limit setting",
		"a table may be misread: it needs a model, which --recognizer text rules out":    "a table may be misread: it needs a model, and the server uses none",
		"a scan: to have a model read it, set GEMINI_API_KEY, or use --provider ollama":  "a scan: to have a model read it, ask the server's operator to set one up",
		"it may be a translation; if it is right, name the languages with --lang":        "it may be a translation; if it is right, ask the server's operator to name the languages with the lang setting",
		"the quota is used up; run the same command again then, or choose other --model": "the quota is used up; try again later",
		"the model failed; run vlmocr doctor":                                            "the model failed; ask the server's operator to run vlmocr doctor",
		"the text is that of an earlier OCR run -- and poor; fetch it again":             "the text is that of an earlier OCR run -- and poor; fetch it again",
	} {
		if got := ForClient(message); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
