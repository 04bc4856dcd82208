package recognition_test

import (
	"context"
	"strings"
	"testing"

	"vlmocr/document"
	. "vlmocr/internal/testutil/fakemodel"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

type panickingClient struct{}

func (panickingClient) Generate(context.Context, vlm.Request) (vlm.Reply, error) { panic("boom") }

func TestPanicInAClientDoesNotEndTheProcess(t *testing.T) {
	crops, _ := NewModel("glm-ocr")
	general, _ := NewModel("m")
	crops.Client, general.Client = panickingClient{}, panickingClient{}

	page, _ := NewPage(formula(), formula(), formula()) // a goroutine for each crop
	recognize(t, page, recognition.Options{Model: crops})
	if page.Status != document.StatusDegraded || !strings.Contains(page.Cause, "boom") {
		t.Errorf("the page is %s: %s", page.Status, page.Cause)
	}

	page, _ = NewPage(garbledLine(), formula()) // a goroutine for each model
	err := recognition.New(recognition.Options{Model: general, SimpleModel: general}).Recognize(t.Context(), page)
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v", err)
	}
}
