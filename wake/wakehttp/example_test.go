package wakehttp_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakehttp"
)

func Example() {
	db := memory.New() // in earnest, a durable store that a worker shares
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{synthetic.New()}, Store: db})
	if err != nil {
		log.Fatal(err)
	}
	engine, err := wake.New(wake.Config{Store: db, Forecast: client})
	if err != nil {
		log.Fatal(err)
	}
	api, err := wakehttp.New(wakehttp.Config{Engine: engine, Owner: func(r *http.Request) (string, error) {
		if r.Header.Get("Authorization") == "Bearer example" { // in earnest, your own sessions
			return "acme", nil
		}
		return "", errors.New("not signed in")
	}})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/weather/", http.StripPrefix("/weather", api))

	for _, credential := range []string{"Bearer example", ""} {
		request, reply := httptest.NewRequest(http.MethodGet, "/weather/v1/wakes", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", credential)
		mux.ServeHTTP(reply, request)
		fmt.Println(reply.Code, reply.Header().Get("Content-Type"))
	}
	// Output:
	// 200 application/json
	// 401 application/problem+json
}
