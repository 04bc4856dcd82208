package sdk

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestBase64Reader(t *testing.T) {
	for _, size := range []int{0, 1, base64Piece, 2*base64Piece + 2} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		if err := iotest.TestReader(&base64Reader{data: data}, base64.StdEncoding.AppendEncode(nil, data)); err != nil {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}
