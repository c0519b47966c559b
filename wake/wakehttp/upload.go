package wakehttp

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/time/rate"

	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	maxUploadBytes = 16 << 10 // ten times what a console with every sensor sends

	// A console sends every 2 seconds at most, and WeeWX can catch up on a week at once.
	uploadsPerSecond = 2
	uploadBurst      = 2500

	// A console shows nobody its replies, so refusals are logged, but not each one.
	logRefusalsEvery = 10 * time.Minute
)

// UploadConfig describes the handler that [Uploads] returns.
type UploadConfig struct {
	// Tokens tells which instrument each token stands for. A token is made of letters,
	// digits, - and _. It is sent in the clear, and can do nothing but upload.
	Tokens map[string]Instrument

	// Logger is told of refusals and of the store's errors. The default discards them.
	Logger *slog.Logger

	// Clock defaults to the real one.
	Clock clockwork.Clock
}

// Instrument names a weather station. Its Owner is empty for the operator's own.
type Instrument struct{ Owner, Name string }

// Uploads returns a handler for /upload/TOKEN, to which a weather station's console
// or WeeWX sends its readings in Weather Underground's, Ecowitt's or Ambient Weather's
// protocol. A reading is in the store before it is acknowledged.
func Uploads(engine *wake.Engine, cfg UploadConfig) http.Handler {
	u := &uploads{
		log: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)), clock: cmp.Or(cfg.Clock, clockwork.NewRealClock()),
		byToken: map[[sha256.Size]byte]*sender{}, stranger: newSender(Instrument{}, nil),
	}
	for token, instrument := range cfg.Tokens {
		handle := engine
		if instrument.Owner != "" {
			handle = engine.For(instrument.Owner)
		}
		u.byToken[sha256.Sum256([]byte(token))] = newSender(instrument, handle) // hashed, so that a lookup's time tells nothing
	}
	return u
}

type uploads struct {
	log      *slog.Logger
	clock    clockwork.Clock
	byToken  map[[sha256.Size]byte]*sender
	stranger *sender // stands for every unknown token
}

type sender struct {
	Instrument
	engine        *wake.Engine
	uploads, logs *rate.Limiter
}

func newSender(instrument Instrument, engine *wake.Engine) *sender {
	return &sender{instrument, engine, rate.NewLimiter(uploadsPerSecond, uploadBurst), rate.NewLimiter(rate.Every(logRefusalsEvery), 1)}
}

func (u *uploads) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	from, inPath := u.senderOf(r.URL.EscapedPath())
	status, refusal := u.receive(w, r, from, inPath)
	w.Header().Set("Cache-Control", "no-store")
	if refusal == nil {
		_, _ = io.WriteString(w, "success\n") // the console has gone
		return
	}
	if from.logs.AllowN(u.clock.Now(), 1) {
		u.log.WarnContext(r.Context(), "refused an upload", "station", from.Name, "owner", from.Owner, "error", refusal)
	}
	if status == http.StatusServiceUnavailable {
		refusal = errors.New("the reading could not be stored; send it again")
	}
	http.Error(w, "ERROR: "+refusal.Error(), status)
}

// senderOf reads a path. A console joins its fields to the path that it was given, so
// they may follow the token after a / or an &, or with nothing between.
func (u *uploads) senderOf(path string) (_ *sender, fields string) {
	_, rest, _ := strings.Cut(path, "/upload/")
	end := strings.IndexAny(rest+"/", "/&=")
	for _, firstField := range []string{"", "ID", "PASSKEY", "stationtype", "action"} {
		token, joined := strings.CutSuffix(rest[:end], firstField)
		if from := u.byToken[sha256.Sum256([]byte(token))]; joined && from != nil {
			fields = rest[len(token):]
			return from, fields[strings.LastIndex(fields[:strings.IndexByte(fields+"=", '=')], "/")+1:]
		}
	}
	return u.stranger, ""
}

func (u *uploads) receive(w http.ResponseWriter, r *http.Request, from *sender, inPath string) (status int, refusal error) {
	switch {
	case from == u.stranger:
		return http.StatusUnauthorized, errors.New("the path must be /upload/ and then a station's token")
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		w.Header().Set("Allow", "GET, POST")
		return http.StatusMethodNotAllowed, errors.New("an upload is a GET or a POST")
	case !from.uploads.AllowN(u.clock.Now(), 1):
		w.Header().Set("Retry-After", "1")
		return http.StatusTooManyRequests, fmt.Errorf("a station may send %d readings a second", uploadsPerSecond)
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxUploadBytes+1))
	text := inPath + "&" + r.URL.RawQuery + "&" + string(body)
	switch {
	case err != nil:
		return http.StatusBadRequest, errors.New("the body was cut short")
	case len(text) > maxUploadBytes:
		return http.StatusRequestEntityTooLarge, fmt.Errorf("an upload may have %d KiB", maxUploadBytes>>10)
	}
	fields, _ := url.ParseQuery(text) // consoles do not escape their own names, and those are not needed
	upload, err := readings.ParseUpload(fields, r.Method == http.MethodPost, u.clock.Now())
	if err != nil {
		return http.StatusBadRequest, err
	}
	err = from.engine.Upload(r.Context(), from.Name, upload.Reading)
	switch _, badInput := errors.AsType[*wake.FieldError](err); {
	case badInput:
		return http.StatusBadRequest, err
	case err != nil:
		return http.StatusServiceUnavailable, err
	case len(upload.OutOfRange) > 0:
		return http.StatusBadRequest, fmt.Errorf("no instrument could read %s; the other values were kept",
			strings.Join(upload.OutOfRange, ", "))
	}
	return http.StatusOK, nil
}
