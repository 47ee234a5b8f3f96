// Scores a pair from Go. docs/sdk.md says how to generate the stubs.
//
// Usage: go run . HOST:PORT CA_FILE TOKEN_FILE
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	pb "example/lexshift/v1"
)

// usage marks a word's first occurrence. Go counts bytes, and lexshift code points.
func usage(text, word string) *pb.Usage {
	start := utf8.RuneCountInString(text[:strings.Index(text, word)])
	return &pb.Usage{Text: text, Start: int32(start), End: int32(start + utf8.RuneCountInString(word))}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	tls := must(credentials.NewClientTLSFromFile(os.Args[2], ""))
	token := strings.TrimSpace(string(must(os.ReadFile(os.Args[3]))))
	connection := must(grpc.Dial(os.Args[1], grpc.WithTransportCredentials(tls)))
	defer connection.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)

	stream := must(pb.NewLexshiftServiceClient(connection).ScorePairs(ctx))
	pair := &pb.UsagePair{
		First:  usage("We sat on the bank.", "bank"),
		Second: usage("The 😀 bank closed.", "bank"),
	}
	// If these fail, Recv says why.
	_ = stream.Send(&pb.ScorePairsRequest{Pairs: []*pb.UsagePair{pair}})
	_ = stream.CloseSend()
	for _, result := range must(stream.Recv()).Results {
		if result.GetError() != "" {
			log.Fatal(result.GetError())
		}
		fmt.Println(result.GetScore())
	}
}
