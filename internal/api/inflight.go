package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// MaxBody is the longest body that is served, in bytes.
	MaxBody = 1 << 20

	// A body of up to smallBody bytes is small, as nearly every real one is.
	smallBody = 32 << 10

	smallAtOnce = 128
	largeAtOnce = 2
	mostWaiting = 256 // in each lane
)

// lane serves a few requests at a time, and lets a few more wait.
type lane struct {
	serving chan struct{}
	present atomic.Int32 // being served, or waiting

	// readWithin is the time that a request has to finish its upload once its turn
	// has come, or 0 if its body has been read.
	readWithin time.Duration
}

func (l *lane) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	defer l.present.Add(-1)
	if int(l.present.Add(1)) > cap(l.serving)+mostWaiting {
		w.Header().Set("Retry-After", "1")
		Errorf(Busy, "too many requests are waiting; try again in a second").Write(w)
		return
	}
	select {
	case l.serving <- struct{}{}:
		defer func() { <-l.serving }()
		if l.readWithin > 0 {
			// The wait must not count against the upload. Not every server has deadlines.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(l.readWithin))
		}
		next.ServeHTTP(w, r)
	case <-r.Context().Done():
		ErrorOf(r.Context().Err()).Write(w)
	}
}

// Limit returns next behind the limits. Large bodies wait their turn unread, and
// never hold up small ones.
func Limit(next http.Handler) http.Handler {
	small := &lane{serving: make(chan struct{}, smallAtOnce)}
	large := &lane{serving: make(chan struct{}, largeAtOnce), readWithin: 15 * time.Second}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > MaxBody {
			tooLarge().Write(w)
			return
		}
		// A chunked request does not state its length, so the start is read to tell.
		start, err := io.ReadAll(io.LimitReader(r.Body, smallBody+1))
		if err != nil {
			BodyError(err).Write(w)
			return
		}
		chosen := small
		if len(start) > smallBody {
			chosen = large
		}
		limited := *r
		limited.Body = http.MaxBytesReader(w, io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body)), MaxBody)
		chosen.serve(w, &limited, next)
	})
}

// BodyError sorts a failure to read a request's body.
func BodyError(err error) *Error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge()
	}
	return Errorf(MalformedRequest, "the body did not arrive whole; send the request again")
}

func tooLarge() *Error {
	return Errorf(TooLarge, "the body is over the limit of %d bytes", MaxBody)
}
