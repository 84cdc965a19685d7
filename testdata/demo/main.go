// Demo writes the seeded tables of "make demo" into a folder: orders, whose
// user_id is skewed in the usual ways, and users.
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

const (
	days      = 15
	dayOrders = 1_000_000
	userFiles = 3
	fileUsers = 1_000_000
	users     = userFiles * fileUsers
	// reseller is one account that places an order in ten.
	reseller = 1_048_573
)

type order struct {
	OrderID    int64     `parquet:"order_id,delta"`
	UserID     *int64    `parquet:"user_id,optional"`
	MerchantID int32     `parquet:"merchant_id,dict"`
	Country    string    `parquet:"country,dict"`
	Status     string    `parquet:"status,dict"`
	Channel    string    `parquet:"channel,dict"`
	Cents      int32     `parquet:"amount,decimal(2:9)"`
	CreatedAt  time.Time `parquet:"created_at,timestamp(microsecond),delta"`
}

type user struct {
	UserID  int64  `parquet:"user_id,delta"`
	Email   string `parquet:"email"`
	Country string `parquet:"country,dict"`
	Plan    string `parquet:"plan,dict"`
}

var (
	countries = []string{"US", "DE", "GB", "FR", "IN", "BR", "JP", "CA", "ES", "NL", "SE", "AU"}
	statuses  = []string{"delivered", "shipped", "awaiting_payment", "cancelled", "refunded"}
	channels  = []string{"mobile_app", "web_checkout", "partner_api", "point_of_sale"}
	plans     = []string{"free", "plus", "business"}
)

// pick favours the first choices.
func pick(rng *rand.Rand, choices []string) string {
	return choices[min(rng.IntN(len(choices)), rng.IntN(len(choices)))]
}

func orders(day int, date time.Time) func(int) order {
	rng := rand.New(rand.NewPCG(1, uint64(day)))
	buyers, merchants := rand.NewZipf(rng, 1.05, 60, users-1), rand.NewZipf(rng, 1.2, 2, 40_000)
	return func(i int) order {
		o := order{
			OrderID: int64(day*dayOrders + i + 1), MerchantID: int32(1000 + merchants.Uint64()),
			Country: pick(rng, countries), Status: pick(rng, statuses), Channel: pick(rng, channels),
			Cents: 199 + rng.Int32N(200)*100, CreatedAt: date.Add(24 * time.Hour / dayOrders * time.Duration(i)),
		}
		switch luck := rng.Float64(); {
		case luck < 0.22: // guest checkouts
			o.UserID = new(int64(0))
		case luck < 0.32:
			o.UserID = new(int64(reseller))
		case luck < 0.92: // the rest are NULL
			o.UserID = new(int64(buyers.Uint64()*7919%users + 1))
		}
		return o
	}
}

func accounts(file int) func(int) user {
	rng := rand.New(rand.NewPCG(2, uint64(file)))
	return func(i int) user {
		id := file*fileUsers + i + 1
		return user{int64(id), fmt.Sprintf("user%d@example.com", id), pick(rng, countries), pick(rng, plans)}
	}
}

func write[T any](path string, rows int, row func(int) T) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	w := parquet.NewGenericWriter[T](f, parquet.Compression(&parquet.Snappy))
	batch := make([]T, 0, 1000)
	for i := range rows {
		if batch = append(batch, row(i)); len(batch) == cap(batch) || i == rows-1 {
			if _, err := w.Write(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return w.Close()
}

func generate(folder string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for day := range days {
		date := time.Date(2026, time.December, 1+day, 0, 0, 0, 0, time.UTC)
		path := filepath.Join(folder, "orders", "dt="+date.Format(time.DateOnly), "part-0.parquet")
		group.Go(func() error { return write(path, dayOrders, orders(day, date)) })
	}
	for file := range userFiles {
		path := filepath.Join(folder, "users", fmt.Sprintf("part-%d.parquet", file))
		group.Go(func() error { return write(path, fileUsers, accounts(file)) })
	}
	return group.Wait()
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: demo FOLDER")
	}
	// The tables appear whole or not at all, so an interrupted run is simply run again.
	partial := filepath.Join(os.Args[1], "_partial")
	if err := generate(partial); err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"users", "orders"} {
		table := filepath.Join(os.Args[1], name)
		if err := errors.Join(os.RemoveAll(table), os.Rename(filepath.Join(partial, name), table)); err != nil {
			log.Fatal(err)
		}
	}
	if err := os.Remove(partial); err != nil {
		log.Fatal(err)
	}
}
