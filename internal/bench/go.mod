module github.com/weatherwake/weatherwake/internal/bench

go 1.26.0

require (
	github.com/standard-webhooks/standard-webhooks/libraries v1.3.0
	github.com/weatherwake/weatherwake v0.0.0
)

replace github.com/weatherwake/weatherwake => ../..
