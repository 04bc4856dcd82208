package sdk

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"vlmocr/vlm"
)

const (
	// minReplyLimit holds 32,768 of the longest tokens, and a thousand usual pages.
	minReplyLimit = 4 << 20
	// listLimit is for the calls that manage jobs. A list of jobs may hold their results.
	listLimit = 32 << 20
	// maxResultsLimit is far above the results of the largest job.
	maxResultsLimit = 512 << 20
	// maxRedirects is net/http's own limit.
	maxRedirects = 10
)

// exchange goes with one SDK call, in its context. Through it the transport
// completes the request, and hands back what the SDKs would drop.
type exchange struct {
	// placeholders stand for the images while the SDK builds the body. The SDKs
	// pass it through JSON several times, which is slow for a whole scan.
	placeholders []placeholder
	// fields are set at the top level of the body.
	fields map[string]any
	// headers are set on a request to the endpoint's own host.
	headers map[string]string
	// limit bounds the response's size in bytes. Zero is listLimit.
	limit int64
	// captureOnly keeps the finished body in request, and sends nothing.
	captureOnly bool
	request     []byte

	// started says that the SDK accepted the call, and sent that a server may have seen it.
	started bool
	sent    atomic.Bool
	status  int
	header  http.Header
	body    []byte
	// tooLarge says that the response exceeded the limit, and was dropped.
	tooLarge bool
}

type placeholder struct {
	token, data []byte
	mimeType    string
}

func (p placeholder) encodedToken() string { return base64.StdEncoding.EncodeToString(p.token) }

func newExchange(ctx context.Context, images []vlm.Image) (*exchange, error) {
	x := &exchange{}
	for _, image := range images {
		data, mimeType, err := image.Load(ctx)
		if err != nil {
			return nil, err
		}
		x.placeholders = append(x.placeholders, placeholder{[]byte(rand.Text()), data, mimeType})
	}
	return x, nil
}

type exchangeKey struct{}

func (x *exchange) context(ctx context.Context) context.Context {
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { x.sent.Store(true) }})
	return context.WithValue(ctx, exchangeKey{}, x)
}

func (x *exchange) answered() bool { return x.status != 0 }

// complete adds the fields to the body that the SDK made, and cuts it where the images go.
func (x *exchange) complete(body []byte) (pieces [][]byte, err error) {
	if len(x.fields) > 0 {
		var object map[string]any
		if err := json.Unmarshal(body, &object); err != nil {
			return nil, err
		}
		for name, value := range x.fields {
			object[name] = value
		}
		if body, err = json.Marshal(object); err != nil {
			return nil, err
		}
	}
	for _, p := range x.placeholders {
		before, after, found := bytes.Cut(body, []byte(p.encodedToken()))
		if !found {
			return nil, errors.New("the sdk left an image out of the request")
		}
		pieces, body = append(pieces, before), after
	}
	return append(pieces, body), nil
}

// join reads the pieces with the images between them.
func (x *exchange) join(pieces [][]byte) (body io.ReadCloser, size int64) {
	var parts []io.Reader
	for i, piece := range pieces {
		parts, size = append(parts, bytes.NewReader(piece)), size+int64(len(piece))
		if i < len(x.placeholders) {
			data := x.placeholders[i].data
			parts, size = append(parts, &base64Reader{data: data}), size+int64(base64.StdEncoding.EncodedLen(len(data)))
		}
	}
	return io.NopCloser(io.MultiReader(parts...)), size
}

// transport adds the credentials. The SDKs are never given them, so they can
// neither print them nor fall back on a key from the environment.
type transport struct {
	next    http.RoundTripper
	address Address
	// keyHeader carries keyValue, unless that is empty.
	keyHeader, keyValue string
}

func (t *transport) client() *http.Client {
	return &http.Client{Transport: t, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		// A page goes to the host that was announced, and to no other.
		if via[0].Method != http.MethodGet || len(via) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

var errCaptured = errors.New("the request was held back")

func (t *transport) RoundTrip(original *http.Request) (*http.Response, error) {
	req := original.Clone(original.Context())
	x := req.Context().Value(exchangeKey{}).(*exchange)
	t.authorize(req, x.headers)
	x.status = 0
	if len(x.placeholders) > 0 || len(x.fields) > 0 || x.captureOnly {
		if err := x.rewrite(req); err != nil {
			return nil, err
		}
	}
	if x.captureOnly {
		return nil, errCaptured
	}
	x.started = true
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	// Reading to the end is also what keeps the connection alive.
	defer resp.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, cmp.Or(x.limit, listLimit)))
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		x.tooLarge = true
		return nil, fmt.Errorf("the reply is larger than %d MB", tooLarge.Limit>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("the reply broke off: %w", err)
	}
	x.status, x.header, x.body = resp.StatusCode, resp.Header, body
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

func (x *exchange) rewrite(req *http.Request) error {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	pieces, err := x.complete(body)
	if err != nil {
		return err
	}
	req.Body, req.ContentLength = x.join(pieces)
	req.GetBody = func() (io.ReadCloser, error) {
		again, _ := x.join(pieces)
		return again, nil
	}
	if x.captureOnly {
		x.request, err = io.ReadAll(req.Body)
	}
	return err
}

func (t *transport) authorize(req *http.Request, headers map[string]string) {
	req.Header.Del(t.keyHeader)
	if !strings.HasPrefix(t.address.Base+"/", req.URL.Scheme+"://"+req.URL.Host+"/") {
		return
	}
	if t.address.user != nil {
		req.Header.Set("Authorization", "Basic "+t.address.basicAuth())
	}
	if t.keyValue != "" {
		req.Header.Set(t.keyHeader, t.keyValue)
	}
	for name, value := range headers {
		req.Header.Set(name, value)
	}
	if len(t.address.query) > 0 {
		query := req.URL.Query()
		for name, values := range t.address.query {
			query[name] = values
		}
		req.URL.RawQuery = query.Encode()
	}
}
