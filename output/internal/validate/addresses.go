package validate

import (
	"net/url"
	"strings"
)

// IsSafeLink reports whether following a link can neither run a script nor open a local file.
func IsSafeLink(address string) bool {
	scheme, _, found := strings.Cut(address, ":")
	switch strings.ToLower(scheme) {
	case "http", "https", "ftp", "mailto", "tel":
		return found
	}
	return false
}

// IsEmbeddedImage reports whether an address is a data URL of a PNG or a JPEG.
func IsEmbeddedImage(address string) bool {
	head, data, _ := strings.Cut(address, ";base64,")
	return (head == "data:image/png" || head == "data:image/jpeg") && !strings.ContainsFunc(data, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '+' && r != '/' && r != '='
	})
}

func isRelativePath(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "" && !strings.HasPrefix(address, "/")
}
