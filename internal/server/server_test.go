package server

import (
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"vlmocr/internal/testutil/pdftest"
)

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for address, loopback := range map[string]bool{"127.0.0.1:0": true, "[::1]:0": true, "localhost:0": true, ":0": false, "0.0.0.0:0": false, "[::]:0": false} {
		if _, err := resolve(address, ""); (err == nil) != loopback || err != nil && !strings.Contains(err.Error(), TokenVariable) {
			t.Errorf("%s without a token: %v", address, err)
		}
		if _, err := resolve(address, "token"); err != nil {
			t.Errorf("%s with a token: %v", address, err)
		}
	}
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	opts, asked, open := withGatedModel(t)
	opts.DrainTimeout = hangTimeout
	r := start(t, opts)
	running := r.postAsync(pdfOf(""))
	<-asked
	r.stop()
	r.await("connections are refused", func() bool {
		conn, err := net.Dial("tcp", r.address)
		return err != nil || conn.Close() != nil
	})
	open()
	(<-running).is(http.StatusOK, modelText)
	r.check(r.ended())
}

func TestShutdownCancelsWhatOutlastsTheDrain(t *testing.T) {
	opts, asked, _ := withGatedModel(t)
	opts.DrainTimeout = time.Millisecond
	r := start(t, opts)
	running := r.postAsync(pdfOf(""))
	<-asked
	r.begin("", 100)
	r.await("the upload has begun", func() bool { return len(r.uploads()) == 2 })
	r.stop()
	(<-running).is(http.StatusServiceUnavailable, "shutting down").with("Retry-After", "1")
	if err := r.ended(); !errors.Is(err, ErrCutShort) {
		t.Errorf("Serve returned %v", err)
	}
}

func TestConversionMayOutlastTheClientTimeout(t *testing.T) {
	opts, asked, open := withGatedModel(t)
	r := start(t, opts, shortGrace)
	body, contentType := form([3]string{"file", "a.pdf", string(pdfOf(""))})
	go func() {
		<-asked
		time.Sleep(2 * r.server.minRate.grace)
		open()
	}()
	r.post("", body, "Content-Type", contentType).is(http.StatusOK, modelText)
}

func TestClientThatReadsNoResponseLosesItsSlot(t *testing.T) {
	r := start(t, Options{Queue: 1}, shortGrace)
	// Each preview is noise, so that the response exceeds the sockets' buffers.
	noise, pdf := pdftest.Scan(110), pdftest.New()
	for i, seed := 0, uint32(1); i < len(noise.Pix); i, seed = i+1, seed*1664525+1013904223 {
		noise.Pix[i] = byte(seed >> 24)
	}
	for range 10 {
		pdf.Page().Image(noise, 0, 100, pdftest.Width, pdftest.Height).Lines(72, 60, pdftest.Sentences(1, 3)...)
	}
	body := pdf.Bytes()
	conn := r.begin("format=html", len(body))
	r.check(conn.(*net.TCPConn).SetReadBuffer(1))
	_, err := conn.Write(body)
	r.check(err)
	r.await("the response is abandoned", func() bool { return strings.Contains(r.logged(), "did not read the response") })
	r.await("the slot is free", func() bool { return r.metric("vlmocr_documents_held") == 0 })
}
