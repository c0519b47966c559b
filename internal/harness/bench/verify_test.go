package bench

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"net/http"
	"testing"
	"time"

	reference "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/weatherwake/weatherwake/webhook"
)

// verify checks a signature. The limit is an HMAC that is already keyed, and
// reads no header and no clock.
func verify(ctx context.Context, z sizes) ([]row, error) {
	secret := webhook.NewSecret()
	secrets, err := webhook.ParseSecrets(secret)
	if err != nil {
		return nil, err
	}
	peer, err := reference.NewWebhook(secret)
	if err != nil {
		return nil, err
	}
	m, header := webhook.Message{ID: "msg_0cnd5x8v1k2rqz7hw3t9bf4e_1", Body: make([]byte, 1024)}, http.Header{}
	if err := secrets.Sign(header, m, time.Now()); err != nil {
		return nil, err
	}
	ours := func() error { return errorOf(secrets.Verify(header, m.Body, time.Now())) }
	mac, sum := hmac.New(sha256.New, make([]byte, 32)), make([]byte, 0, sha256.Size)

	f, err := race(ctx, z.rounds, nanoseconds,
		contender{"Secrets.Verify", meanOf(z.loops, ours)},
		contender{"reference library", meanOf(z.loops, func() error { return peer.Verify(m.Body, header) })},
		contender{"bare HMAC", meanOf(z.loops, func() error {
			mac.Reset()
			mac.Write(m.Body)
			mac.Sum(sum)
			return nil
		})})
	if err != nil {
		return nil, err
	}
	return []row{{"Verify a 1 KiB event", nanoseconds, f, []goal{
		atLeast("speed over the library's", ratio(f[1], f[0]), 2.5),
		atMost("time over the bare HMAC's", ratio(f[0], f[2]), 1.5),
		noAllocation(ours),
	}}}, nil
}

const allocations = "allocations"

// noAllocation takes a call that has been seen to succeed.
func noAllocation(call func() error) goal {
	return atMost(allocations, testing.AllocsPerRun(100, func() { _ = call() }), 0)
}

func errorOf[T any](_ T, err error) error { return err }
