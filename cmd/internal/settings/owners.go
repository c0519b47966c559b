package settings

import (
	"fmt"
	"strings"
	"unicode"
)

// Owners returns the owner of each token in WEATHERWAKE_OWNER_TOKENS. Its errors
// name a pair by its place, since a malformed pair may be all token.
func (s Settings) Owners() (map[string]string, error) {
	const maxOwnerBytes = 128
	owners, place := map[string]string{}, 0
	for pair := range strings.FieldsFuncSeq(s.OwnerTokens, func(r rune) bool { return r == ',' || r == '\n' }) {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		place++
		owner, token, _ := strings.Cut(pair, ":")
		owner, token = strings.TrimSpace(owner), strings.TrimSpace(token)
		var fault string
		switch {
		case owner == "" || token == "" || strings.ContainsFunc(token, unicode.IsSpace):
			fault = "is not owner:token; separate such pairs with commas"
		case len(owner) > maxOwnerBytes || strings.ContainsFunc(owner, unicode.IsControl):
			fault = fmt.Sprintf("has an owner that is not plain text of up to %d bytes", maxOwnerBytes)
		case token == s.HTTPToken:
			fault = "has the token in WEATHERWAKE_HTTP_TOKEN; give each owner a token of its own"
		case owners[token] != "" && owners[token] != owner:
			fault = "has the token of an earlier pair; give each owner a token of its own"
		default:
			owners[token] = owner
			continue
		}
		return nil, fmt.Errorf("WEATHERWAKE_OWNER_TOKENS: pair %d %s", place, fault)
	}
	if place == 0 && s.OwnerTokens != "" {
		return nil, fmt.Errorf("WEATHERWAKE_OWNER_TOKENS holds no owner:token pair; give one, or unset it")
	}
	return owners, nil
}
