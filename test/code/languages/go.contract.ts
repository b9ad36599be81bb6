const users = (signature: string) => ({ "users/users.go": `package users\n\nfunc ${signature} {}\n` });
const base = { "go.mod": "module example.com/app\n", ...users("Get(id int)") };
const caller = { "main.go": 'package main\n\nimport "example.com/app/users"\n\nfunc main() { users.Get(1) }\n' };
const store = (methods: string) => ({ "store.go": `package app\n\ntype Store interface {\n${methods}}\n` });

export const examples = {
  signature_mismatch: { base, a: users("Get(id, org int)"), b: caller, symbol: "Get" },
  signature_changed: { base, a: users("Get(id int, options ...string)"), b: caller, symbol: "Get" },
  missing_symbol: { base, a: users("Find(id int)"), b: caller, symbol: "Get" },
  duplicate_definition: {
    base,
    a: { "users/one.go": "package users\n\nfunc slug() {}\n" },
    b: { "users/two.go": "package users\n\nvar slug = 1\n" },
    symbol: "slug",
  },
  unimplemented_member: {
    base: store("\tGet()\n"),
    a: store("\tGet()\n\tPut()\n"),
    b: { "disk.go": "package app\n\ntype Disk struct{}\n\nfunc (d *Disk) Get() {}\n\nvar _ Store = (*Disk)(nil)\n" },
    symbol: "Put",
  },
};

export const sample = {
  path: "shop/cart.go",
  text: `//go:build linux || !cgo

package shop

import (
	"fmt"
	. "math"
	yaml "gopkg.in/yaml.v3"
)

const (
	Small Size = iota
	Large
)

type (
	Size  int
	Node  = yaml.Node
	Sized interface {
		fmt.Stringer
		Size(units ...string) (n int, err error)
	}
)

type Cart[T any, N ~int | ~uint] struct {
	*Node
	items  map[string][]T \`json:"items"\`
	notify func(T) error
}

func (c *Cart[T, N]) Drain(in <-chan T, done chan struct{}) (total float64) {
	defer func() { total = Abs(total) }()
loop:
	for i := 0; i < 3; i++ {
		select {
		case item, ok := <-in:
			switch v := any(item).(type) {
			case Sized, nil:
				fmt.Println(v, ok, []struct{ a, b int }{{1, 2}, {a: 3}}[1:])
			default:
				break loop
			}
		case done <- struct{}{}:
		}
	}
	for _, list := range c.items {
		if err := c.notify(list[0]); err != nil {
			return 0
		}
	}
	return
}
`,
};
