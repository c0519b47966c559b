// Service is a backend whose customers book jobs that wait for calm weather. A job
// and its wake change in one transaction, and each event goes to the endpoint of
// the customer who owns the wake.
//
// It needs DATABASE_URL and a row in customers, and listens on 127.0.0.1:8080.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

const tables = `
	CREATE TABLE IF NOT EXISTS customers (id text PRIMARY KEY, token_sha256 bytea UNIQUE, endpoint text, secret text);
	CREATE TABLE IF NOT EXISTS jobs (
		customer text REFERENCES customers, id text, day timestamptz, wake_id text, PRIMARY KEY (customer, id))`

func main() {
	ctx := context.Background()
	pool := must(pgxpool.New(ctx, os.Getenv("DATABASE_URL")))
	must(pool.Exec(ctx, tables))
	s := &service{pool: pool, wakes: must(postgres.Open(ctx, postgres.Config{Pool: pool}))}
	client := must(forecast.New(forecast.Config{Sources: []forecast.Source{must(nws.New(nws.Config{}))}, Store: s.wakes}))
	s.engine = must(wake.New(wake.Config{Store: s.wakes, Forecast: client, OwnerTargets: s.targets}))
	go func() { log.Fatal(s.engine.Run(ctx)) }()
	log.Fatal((&http.Server{Addr: "127.0.0.1:8080", Handler: s.routes(), ReadTimeout: 10 * time.Second}).ListenAndServe())
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

type service struct {
	pool   *pgxpool.Pool
	wakes  *postgres.Store
	engine *wake.Engine
}

// targets sends a customer's events to that customer's endpoint, signed with that
// customer's secret.
func (s *service) targets(_ context.Context, customer string) (map[string]wake.Notifier, error) {
	return map[string]wake.Notifier{"default": wake.NotifierFunc(func(ctx context.Context, msg webhook.Message) error {
		var endpoint, secret string
		if err := s.pool.QueryRow(ctx, `SELECT endpoint, secret FROM customers WHERE id = $1`,
			customer).Scan(&endpoint, &secret); err != nil {
			return err
		}
		secrets, err := webhook.ParseSecrets(secret)
		if err != nil {
			return err
		}
		// One client for all, so that connections are reused. If customers can set their
		// own endpoints, use a client that cannot reach your private network.
		sender, err := webhook.NewSender(webhook.SenderConfig{URL: endpoint, Secrets: secrets, HTTPClient: http.DefaultClient})
		if err != nil {
			return err
		}
		return sender.Notify(ctx, msg)
	})}, nil
}

// job is a request about one job. Day is the start of the day on which to do it.
type job struct {
	Lat, Lng float64
	Day      time.Time

	customer, id string
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("PUT /jobs/{id}", s.inTransaction(s.book))
	mux.Handle("PATCH /jobs/{id}", s.inTransaction(s.reschedule))
	mux.Handle("DELETE /jobs/{id}", s.inTransaction(s.drop))
	return mux
}

func (s *service) book(ctx context.Context, tx pgx.Tx, j job) (wake.Wake, error) {
	w, err := s.engine.For(j.customer).RegisterIn(ctx, s.wakes.InTx(tx), wake.Spec{
		Site: forecast.Site{Lat: j.Lat, Lng: j.Lng}, Rules: []string{"wind_gust_kmh < 30"}, ForHours: 3,
		NotBefore: j.Day, ExpiresAt: j.Day.Add(24 * time.Hour), Watch: true,
		Key: j.id, Label: "Job " + j.id,
	})
	if err == nil && w.Created { // a repeated request finds its wake, and adds no job
		_, err = tx.Exec(ctx, `INSERT INTO jobs VALUES ($1, $2, $3, $4)`, j.customer, j.id, j.Day, w.ID)
	}
	return w, err
}

func (s *service) reschedule(ctx context.Context, tx pgx.Tx, j job) (wake.Wake, error) {
	var id string
	err := tx.QueryRow(ctx, `UPDATE jobs SET day = $3 WHERE customer = $1 AND id = $2 RETURNING wake_id`, j.customer, j.id, j.Day).Scan(&id)
	if err != nil {
		return wake.Wake{}, err
	}
	return s.engine.For(j.customer).UpdateIn(ctx, s.wakes.InTx(tx), id, func(spec *wake.Spec) {
		spec.NotBefore, spec.ExpiresAt = j.Day, j.Day.Add(24*time.Hour)
	})
}

func (s *service) drop(ctx context.Context, tx pgx.Tx, j job) (wake.Wake, error) {
	var id string
	if err := tx.QueryRow(ctx, `DELETE FROM jobs WHERE customer = $1 AND id = $2 RETURNING wake_id`,
		j.customer, j.id).Scan(&id); err != nil {
		return wake.Wake{}, err
	}
	return s.engine.For(j.customer).CancelIn(ctx, s.wakes.InTx(tx), id)
}

// inTransaction finds the customer by the bearer token, and commits what change
// did only if all of it succeeded.
func (s *service) inTransaction(change func(context.Context, pgx.Tx, job) (wake.Wake, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, j := r.Context(), job{id: r.PathValue("id")}
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		err := s.pool.QueryRow(ctx, `SELECT id FROM customers WHERE token_sha256 = sha256($1)`, []byte(token)).Scan(&j.customer)
		if errors.Is(err, pgx.ErrNoRows) {
			http.Error(w, "give a customer's bearer token", http.StatusUnauthorized)
			return
		}
		if r.Method != http.MethodDelete && (json.NewDecoder(http.MaxBytesReader(w, r.Body, 1024)).Decode(&j) != nil || j.Day.IsZero()) {
			http.Error(w, `give JSON such as {"lat":35.78,"lng":-78.64,"day":"2027-03-02T00:00:00Z"}`, http.StatusBadRequest)
			return
		}
		var result wake.Wake
		if err == nil {
			err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) (err error) {
				result, err = change(ctx, tx, j)
				return err
			})
		}
		respond(w, result, err)
	}
}

func respond(w http.ResponseWriter, result wake.Wake, err error) {
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // the client has gone
	case errors.Is(err, pgx.ErrNoRows), errors.Is(err, wake.ErrNotFound):
		http.Error(w, "no such job", http.StatusNotFound)
	case errors.As(err, new(*wake.FieldError)):
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	case errors.As(err, new(*wake.ConflictError)), errors.As(err, new(*wake.SettledError)):
		http.Error(w, err.Error(), http.StatusConflict)
	default:
		log.Print(err)
		http.Error(w, "try again shortly", http.StatusInternalServerError)
	}
}
