package wake

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	digestPoll    = 30 * time.Second
	digestTimeout = 3 * time.Minute
	digestLease   = 5 * time.Minute // also the wait after an attempt that failed
	digestLateBy  = 12 * time.Hour  // past this, a digest is left out

	// What fits every service, for a notifier that does not state its own limit.
	defaultDigestBytes = 1500
	digestCreditLength = 300
)

// SendDigest makes one attempt to hand a target the [Engine.Digest] for a tag, as the
// summary of a wake.digest event. A target that is bound to some owners hears only of
// their wakes, and of those that notify it. A target that this engine does not deliver
// to is a [*FieldError].
func (e *Engine) SendDigest(ctx context.Context, target, tag string) error {
	return e.sendDigest(ctx, target, tag, "msg_digest_"+strings.ToLower(rand.Text()))
}

func (e *Engine) sendDigest(ctx context.Context, target, tag, id string) error {
	name, notifier, err := e.notifier(ctx, target)
	if err != nil {
		return err
	}
	d, err := e.digest(ctx, tag, func(owner string, targets []string) bool {
		return e.owner != "" || e.targets.MayHearOf(name, owner) || owner == "" && slices.Contains(targets, name)
	})
	if err != nil {
		return err
	}
	limit := defaultDigestBytes
	if sized, ok := notifier.(interface{ MaxSummaryBytes() int }); ok {
		limit = cmp.Or(sized.MaxSummaryBytes(), limit)
	}
	return e.sendNow(ctx, notifier, webhook.Event{
		Type: webhook.Digest, WebhookID: id, Summary: d.Text(limit), Attribution: textutil.Line(d.Attribution, digestCreditLength),
	})
}

// DigestSchedule has the workers on a store send a digest each day, once between them.
// It goes twice only if a worker dies in mid-send, or the target's reply is lost. One
// that fails is tried every 5 minutes, and left out once it is 12 hours late.
type DigestSchedule struct {
	Target       string
	Hour, Minute int
	Zone         *time.Location
	Weekdays     []time.Weekday // empty for every day
}

func (s DigestSchedule) check() error {
	if s.Zone == nil || s.Hour < 0 || s.Hour > 23 || s.Minute < 0 || s.Minute > 59 {
		return errors.New("wake: each of Config.Digests needs a Zone, an Hour from 0 to 23 and a Minute from 0 to 59")
	}
	return nil
}

// due returns the time for which a digest is due, if any is. On a day when the clocks
// skip or repeat that time, it still comes once.
func (s DigestSchedule) due(now time.Time) (at time.Time, ok bool) {
	year, month, today := now.In(s.Zone).Date()
	for _, day := range []int{today, today - 1} {
		at = time.Date(year, month, day, s.Hour, s.Minute, 0, 0, s.Zone)
		weekday := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Weekday()
		if !at.After(now) && now.Sub(at) < digestLateBy && (len(s.Weekdays) == 0 || slices.Contains(s.Weekdays, weekday)) {
			return at, true
		}
	}
	return time.Time{}, false
}

// digestState is stored for each digest that falls due.
type digestState struct {
	Sent      bool      `json:"sent,omitempty"`
	ClaimedAt time.Time `json:"claimed_at"`
}

func (e *Engine) sendDueDigests(ctx context.Context) (err error) {
	operator := &Engine{shared: e.shared, db: e.cfg.Store}
	for _, s := range e.cfg.Digests {
		err = errors.Join(err, operator.sendIfDue(ctx, s))
	}
	return err
}

// sendIfDue returns only the store's errors.
func (e *Engine) sendIfDue(ctx context.Context, s DigestSchedule) error {
	now := e.now()
	at, due := s.due(now)
	name := strings.ToLower(strings.TrimSpace(s.Target))
	_, lacking := e.targets.Notifier(ctx, store.Route{Target: name})
	if !due || errors.Is(lacking, deliver.ErrElsewhere) {
		return nil
	}
	ctx, cancel := timeutil.WithTimeout(ctx, e.cfg.Clock, digestTimeout)
	defer cancel()
	// With a key for each time, a clock that leaps ahead or back spoils no other day's.
	key, expires := "digest/"+name+"/"+at.UTC().Format(time.RFC3339), at.Add(7*24*time.Hour)
	stored, err := e.db.Load(ctx, key, now)
	if err != nil {
		return fmt.Errorf("read the digest's state: %w", err)
	}
	var state digestState
	_ = json.Unmarshal(stored, &state) // with none, it is still to be sent
	if state.Sent || timeutil.Recent(state.ClaimedAt, now, digestLease) {
		return nil
	}
	claim, _ := json.Marshal(digestState{ClaimedAt: now})
	won, err := e.db.Swap(ctx, key, stored, claim, now, expires)
	if !won {
		return err
	}
	hash := sha256.Sum256([]byte(key)) // so that a repeat has the same id
	if err := e.sendDigest(ctx, name, "", fmt.Sprintf("msg_digest_%x", hash[:12])); err != nil {
		e.cfg.Logger.WarnContext(ctx, "the digest was not sent; will try again", "target", name, "error", err)
		return nil
	}
	e.cfg.Logger.InfoContext(ctx, "sent the digest", "target", name)

	// A worker that is stopping must still record the send.
	ctx, cancel = timeutil.WithTimeout(context.WithoutCancel(ctx), e.cfg.Clock, 10*time.Second)
	defer cancel()
	sent, _ := json.Marshal(digestState{Sent: true, ClaimedAt: now})
	_, err = e.db.Swap(ctx, key, claim, sent, now, expires)
	return err
}

// runDigests sends digests until ctx ends. It waits before its first look, so that
// after downtime the checks come first.
func (e *Engine) runDigests(ctx context.Context) {
	ticker := e.cfg.Clock.NewTicker(digestPoll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.Chan():
		}
		if err := e.sendDueDigests(ctx); err != nil && ctx.Err() == nil {
			e.cfg.Logger.ErrorContext(ctx, "could not send the digest", "error", err)
		}
	}
}
