package webhook

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Tolerance is how far a request's timestamp may be from the receiver's clock,
// either way and inclusive.
const Tolerance = 5 * time.Minute

const (
	// In canonical form, so that looking one up does not allocate.
	headerID        = "Webhook-Id"
	headerTimestamp = "Webhook-Timestamp"
	headerSignature = "Webhook-Signature"

	signaturePrefix = "v1,"
	signatureSize   = 44 // a SHA-256 sum in padded base64
	maxIDSize       = 256
	maxHeaderSize   = 4096 // room for 85 signatures
)

// The ways in which [Secrets.Verify] refuses a request.
var (
	ErrMissingHeaders  = errors.New("webhook-id, webhook-timestamp or webhook-signature is missing")
	ErrBadSignature    = errors.New("no signature matches")
	ErrTimestampTooOld = errors.New("webhook-timestamp is more than 5 minutes in the past")
	ErrTimestampTooNew = errors.New("webhook-timestamp is more than 5 minutes in the future")
)

// Sign sets the three headers that vouch for m at the time now, with one
// signature for each secret. Every attempt is signed afresh.
func (s *Secrets) Sign(header http.Header, m Message, now time.Time) error {
	if err := s.checkSigning(); err != nil {
		return err
	}
	if !validID(m.ID) {
		return fmt.Errorf("a message's ID must be 1 to %d visible ASCII characters, with no full stop", maxIDSize)
	}
	signer := s.signers.Get().(*signer)
	defer s.signers.Put(signer)

	timestamp := strconv.FormatInt(now.Unix(), 10)
	var list strings.Builder
	list.Grow(len(signer.macs) * (len(signaturePrefix) + signatureSize + 1))
	for i, mac := range signer.macs {
		if i > 0 {
			list.WriteByte(' ')
		}
		list.WriteString(signaturePrefix)
		list.Write(signer.sign(mac, m, timestamp))
	}
	header.Set(headerID, m.ID)
	header.Set(headerTimestamp, timestamp)
	header.Set(headerSignature, list.String())
	return nil
}

// Verify checks that one of the secrets signed the request within [Tolerance]
// of now. Give it the body exactly as it arrived. It does not allocate, and
// the message shares body's memory.
//
// Verify does not notice repeats: that is a [Guard]'s job.
func (s *Secrets) Verify(header http.Header, body []byte, now time.Time) (Message, error) {
	if err := s.check(); err != nil {
		return Message{}, err
	}
	id, timestamp, list := first(header[headerID]), first(header[headerTimestamp]), first(header[headerSignature])
	if id == "" || timestamp == "" || list == "" {
		return Message{}, ErrMissingHeaders
	}
	if err := checkTimestamp(timestamp, now); err != nil {
		return Message{}, err
	}
	if !validID(id) || len(list) > maxHeaderSize {
		return Message{}, ErrBadSignature
	}
	signer := s.signers.Get().(*signer)
	defer s.signers.Put(signer)

	m := Message{ID: id, Body: body}
	for _, mac := range signer.macs {
		if listed(list, signer.sign(mac, m, timestamp)) {
			return m, nil
		}
	}
	return Message{}, ErrBadSignature
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// validID refuses a full stop because that separates the signed parts: with
// one in the id, a signature would fit more than one request.
func validID(id string) bool {
	for i := range len(id) {
		if c := id[i]; c <= ' ' || c > '~' || c == '.' {
			return false
		}
	}
	return id != "" && len(id) <= maxIDSize
}

func checkTimestamp(text string, now time.Time) error {
	const tolerance = int64(Tolerance / time.Second)
	seconds, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil:
		return ErrBadSignature
	case seconds < now.Unix()-tolerance:
		return ErrTimestampTooOld
	case seconds > now.Unix()+tolerance:
		return ErrTimestampTooNew
	}
	return nil
}

// listed reports whether want is among the v1 entries of a signature header.
// It passes over other versions and malformed entries.
func listed(list string, want []byte) bool {
	var got [signatureSize]byte
	for entry := range strings.SplitSeq(list, " ") {
		signature, ok := strings.CutPrefix(entry, signaturePrefix)
		if !ok || len(signature) != signatureSize {
			continue
		}
		copy(got[:], signature)
		if subtle.ConstantTimeCompare(got[:], want) == 1 {
			return true
		}
	}
	return false
}

// signer is one goroutine's keyed hashes and scratch space.
type signer struct {
	macs    []hash.Hash
	prefix  []byte
	sum     [sha256.Size]byte
	encoded [signatureSize]byte
}

// sign returns a signature in base64, valid until the next call.
func (s *signer) sign(mac hash.Hash, m Message, timestamp string) []byte {
	s.prefix = append(append(s.prefix[:0], m.ID...), '.')
	s.prefix = append(append(s.prefix, timestamp...), '.')
	mac.Reset()
	mac.Write(s.prefix)
	mac.Write(m.Body)
	base64.StdEncoding.Encode(s.encoded[:], mac.Sum(s.sum[:0]))
	return s.encoded[:]
}
