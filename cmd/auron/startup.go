package main

import _ "github.com/auron/auron/cmd/auron/firstheap" // speeds up the inits of other packages
