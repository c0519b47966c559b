package statuspage_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/statuspage"
)

func Example() {
	db := memory.New()
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{synthetic.New()}, Store: db})
	if err != nil {
		log.Fatal(err)
	}
	engine, err := wake.New(wake.Config{Store: db, Forecast: client})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := engine.Register(context.Background(), wake.Spec{
		Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{"wind_gust_kmh < 30"}, Source: "synthetic", Label: "Crane lift",
	}); err != nil {
		log.Fatal(err)
	}

	page, err := statuspage.New(statuspage.Config{Engine: engine})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /ops/weather", page) // wrap it in your own access control

	reply := httptest.NewRecorder()
	mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/ops/weather?state=pending", nil))
	fmt.Println(reply.Code, strings.Contains(reply.Body.String(), "Crane lift"))
	// Output: 200 true
}
