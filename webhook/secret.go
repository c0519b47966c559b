package webhook

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"unicode"
)

const (
	secretPrefix = "whsec_"
	maxSecrets   = 16
	redacted     = "[redacted]"

	// Sizes of a key in bytes. The specification asks a signer for 24 to 64;
	// a verifier also takes the somewhat shorter keys that others have issued.
	newKeySize     = 32
	minKeySize     = 16
	minSigningSize = 24
	maxSigningSize = 64
)

// NewSecret returns a new random secret: "whsec_" and 32 bytes in base64.
func NewSecret() string {
	key := make([]byte, newKeySize)
	rand.Read(key) // never fails
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// Secrets is a set of signing keys. Each of them signs and each verifies, so
// sender and receiver can take up a new key at different times.
//
// Get one from [ParseSecrets]. It is safe for concurrent use, and shows as
// "[redacted]" through fmt, log/slog and encoding/json.
type Secrets struct {
	sizes []int
	// The keys live only behind the pool, where not even fmt's reflection over
	// another struct's unexported fields can reach them.
	signers *sync.Pool
}

// ParseSecrets reads up to 16 secrets separated by commas or white space. Each
// is at least 16 bytes in standard base64; the "whsec_" prefix and the padding
// are optional. An error never quotes a secret.
func ParseSecrets(text string) (*Secrets, error) {
	// Some dashboards show a secret after its signature version.
	text = strings.ReplaceAll(text, signaturePrefix+secretPrefix, secretPrefix)
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(fields) == 0 {
		return nil, errors.New("no secret given: want whsec_ followed by base64")
	}
	if len(fields) > maxSecrets {
		return nil, fmt.Errorf("%d secrets given: the limit is %d", len(fields), maxSecrets)
	}

	keys, sizes := make([][]byte, len(fields)), make([]int, len(fields))
	for i, field := range fields {
		key, err := parseKey(field)
		if err != nil {
			return nil, fmt.Errorf("secret %d of %d %w", i+1, len(fields), err)
		}
		keys[i], sizes[i] = key, len(key)
	}
	newSigner := func() any {
		s := new(signer)
		for _, key := range keys {
			s.macs = append(s.macs, hmac.New(sha256.New, key))
		}
		return s
	}
	return &Secrets{sizes: sizes, signers: &sync.Pool{New: newSigner}}, nil
}

func parseKey(secret string) ([]byte, error) {
	if strings.HasPrefix(secret, "whsk_") || strings.HasPrefix(secret, "whpk_") {
		return nil, errors.New("is an ed25519 key: want an HMAC secret, which starts with whsec_")
	}
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, secretPrefix), "="))
	if err != nil {
		return nil, errors.New("is not base64: want whsec_ followed by letters, digits, + and /")
	}
	if len(key) < minKeySize {
		return nil, fmt.Errorf("holds %d bytes: want at least %d, or %d to sign with", len(key), minKeySize, minSigningSize)
	}
	return key, nil
}

// check reports whether s came from [ParseSecrets].
func (s *Secrets) check() error {
	if s == nil || s.signers == nil {
		return errors.New("no secret given: get Secrets from ParseSecrets")
	}
	return nil
}

func (s *Secrets) checkSigning() error {
	if err := s.check(); err != nil {
		return err
	}
	for i, size := range s.sizes {
		if size < minSigningSize || size > maxSigningSize {
			return fmt.Errorf("secret %d of %d holds %d bytes: signing needs %d to %d",
				i+1, len(s.sizes), size, minSigningSize, maxSigningSize)
		}
	}
	return nil
}

// Format writes "[redacted]" for every verb.
func (Secrets) Format(f fmt.State, _ rune) { fmt.Fprint(f, redacted) }

// LogValue returns "[redacted]".
func (Secrets) LogValue() slog.Value { return slog.StringValue(redacted) }

// MarshalText returns "[redacted]".
func (Secrets) MarshalText() ([]byte, error) { return []byte(redacted), nil }
