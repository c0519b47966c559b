package deliver

import (
	"errors"
	"net/http"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const keptAttempts = 30 // more than 72 hours of retries make

// afterAttempt returns an event as it stands after an attempt that ended in err.
func afterAttempt(event store.Event, err error, retryAll bool, now time.Time) (store.Event, spec.Attempt) {
	h, attempt := record.DecodeHistory(event.History), spec.Attempt{At: now.Truncate(time.Second)}
	event.State, event.Due = store.Delivered, time.Time{}
	if err != nil {
		h.Failures++
		if h.Since.IsZero() {
			h.Since = now
		}
		retry := cadence.Delivery{ID: event.ID, Since: h.Since, Attempts: h.Failures}
		attempt.Error, event.State = textutil.Line(err.Error(), 200), store.Failed
		refusal, refused := errors.AsType[*webhook.StatusError](err)
		if refused {
			attempt.HTTPStatus, retry.RetryAt = refusal.Status, refusal.RetryAt
		}
		final := errors.Is(err, webhook.ErrPermanent) || refused && !retryable(refusal.Status, retryAll)
		if next, ok := retry.Next(now); ok && !final {
			event.State, event.Due = store.Pending, next
		}
	}
	h.Attempts = append(h.Attempts[max(0, len(h.Attempts)+1-keptAttempts):], attempt)
	event.History = h.Encode()
	return event, attempt
}

func retryable(status int, retryAll bool) bool {
	if retryAll {
		return status != http.StatusGone
	}
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}
