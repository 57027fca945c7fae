package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/team/stall"
)

// root holds all our keys that expire, so that retention touches nothing else in a bucket that has other uses.
const (
	root          = "uidebug/"
	keptRoot      = "uidebug-kept/"
	retentionRule = "uidebug-retention"
)

// bucket is a store in MinIO or S3.
type bucket struct {
	name, root string
	client     *minio.Client
	// public is the variable that has the address by which people reach the service.
	public string
}

// linkLimit bounds what is asked of the service before a link is signed.
const linkLimit = 3 * time.Second

func bucketFromEnv() (*bucket, error) {
	client, err := clientAt("UIDEBUG_S3_ENDPOINT", os.Getenv("UIDEBUG_S3_REGION"))
	b := &bucket{name: cmp.Or(os.Getenv("UIDEBUG_S3_BUCKET"), "uidebug"), root: root, client: client, public: "UIDEBUG_S3_ENDPOINT"}
	if err == nil && os.Getenv("UIDEBUG_S3_PUBLIC_ENDPOINT") != "" {
		b.public = "UIDEBUG_S3_PUBLIC_ENDPOINT"
		_, err = clientAt(b.public, "") // A wrong address should fail the start, and not the first link.
	}
	return b, err
}

// clientAt returns a client of the address in a variable. With no region, it asks once where the bucket is.
func clientAt(variable, region string) (*minio.Client, error) {
	u, err := url.Parse(os.Getenv(variable))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || strings.Trim(u.Path, "/") != "" {
		return nil, fmt.Errorf("%s must be a URL with no path, such as http://minio:9000", variable)
	}
	access, secret := os.Getenv("UIDEBUG_S3_ACCESS_KEY"), os.Getenv("UIDEBUG_S3_SECRET_KEY")
	if access == "" || secret == "" {
		return nil, errors.New("UIDEBUG_S3_ENDPOINT needs UIDEBUG_S3_ACCESS_KEY and UIDEBUG_S3_SECRET_KEY")
	}
	transport, err := minio.DefaultTransport(u.Scheme == "https")
	if err != nil {
		return nil, err
	}
	// Callers retry, each at its own pace.
	return minio.New(u.Host, &minio.Options{
		Creds: credentials.NewStaticV4(access, secret, ""), Secure: u.Scheme == "https", Region: region, MaxRetries: 1,
		Transport: stall.Guard(transport, stall.Limit),
	})
}

func codeOf(err error) string { return minio.ToErrorResponse(err).Code }

// Prepare creates the bucket, and sets our rule among those that it has.
func (b *bucket) Prepare(ctx context.Context, keep time.Duration) error {
	if exists, err := b.client.BucketExists(ctx, b.name); err != nil {
		return b.explain(err)
	} else if !exists {
		if err := b.client.MakeBucket(ctx, b.name, minio.MakeBucketOptions{}); err != nil && codeOf(err) != "BucketAlreadyOwnedByYou" {
			return b.explain(err)
		}
	}
	rules, err := b.client.GetBucketLifecycle(ctx, b.name)
	if codeOf(err) == "NoSuchLifecycleConfiguration" {
		rules, err = lifecycle.NewConfiguration(), nil
	}
	if err != nil {
		return b.explain(err)
	}
	rules.Rules = append(slices.DeleteFunc(rules.Rules, func(r lifecycle.Rule) bool { return r.ID == retentionRule }), lifecycle.Rule{
		ID: retentionRule, Status: "Enabled", RuleFilter: lifecycle.Filter{Prefix: root},
		Expiration: lifecycle.Expiration{Days: lifecycle.ExpirationDays(max(1, keep/day))},
	})
	return b.explain(b.client.SetBucketLifecycle(ctx, b.name, rules))
}

// passing are the codes of a bad request that was only cut short.
var passing = []string{"RequestTimeout", "IncompleteBody"}

func (b *bucket) explain(err error) error {
	switch status := minio.ToErrorResponse(err).StatusCode; {
	case err == nil:
		return nil
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return lasting{fmt.Errorf("the bucket %s refused us (%w); check UIDEBUG_S3_ACCESS_KEY, UIDEBUG_S3_SECRET_KEY and what they may do", b.name, err)}
	case status == http.StatusRequestEntityTooLarge || codeOf(err) == "EntityTooLarge":
		return lasting{fmt.Errorf("%w for the bucket %s", ErrTooLarge, b.name)}
	case (status == http.StatusBadRequest || status == http.StatusMethodNotAllowed) && !slices.Contains(passing, codeOf(err)):
		return lasting{fmt.Errorf("the bucket %s refused it: %w", b.name, err)}
	}
	return fmt.Errorf("the evidence store does not answer: %w", err)
}

func (b *bucket) Kept() Store {
	kept := *b
	kept.root = keptRoot
	return &kept
}

func (b *bucket) Check(ctx context.Context) error {
	exists, err := b.client.BucketExists(ctx, b.name)
	if err == nil && !exists {
		return fmt.Errorf("the bucket %s does not exist yet", b.name)
	}
	return b.explain(err)
}

func (b *bucket) Put(ctx context.Context, key string, body io.Reader, size int64) error {
	if err := checkKey(key); err != nil {
		return err
	}
	// Parts, and a digest that is sent first, would each need the file in memory.
	_, err := b.client.PutObject(ctx, b.name, b.root+key, exactly(body, size), size, minio.PutObjectOptions{
		ContentType: evidence.MediaType(key), DisableMultipart: true, DisableContentSha256: true,
	})
	return b.explain(err)
}

func (b *bucket) Open(ctx context.Context, key string) (_ *File, err error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	o := &object{ctx: ctx, bucket: b, key: key}
	if o.info, err = o.get(minio.GetObjectOptions{}); err != nil {
		return nil, err
	}
	// SeaweedFS answers for a folder as for an empty file, but with no ETag.
	if o.info.Size == 0 && o.info.ETag == "" {
		_ = o.Close()
		return nil, missing(key)
	}
	return &File{ReadSeekCloser: o, Size: o.info.Size, Version: o.info.ETag}, nil
}

func (b *bucket) List(ctx context.Context, folder string) (keys []string, err error) {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.root + folder + "/", Recursive: true}) {
		if object.Err != nil {
			return nil, b.explain(object.Err)
		}
		keys = append(keys, strings.TrimPrefix(object.Key, b.root))
	}
	slices.Sort(keys)
	return keys, ctx.Err()
}

func (b *bucket) Remove(ctx context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return b.explain(b.client.RemoveObject(ctx, b.name, b.root+key, minio.RemoveObjectOptions{}))
}

func (b *bucket) Link(ctx context.Context, key string, valid time.Duration) (string, error) {
	if err := checkKey(key); err != nil {
		return "", err
	}
	signer, err := b.signer(ctx)
	if err != nil {
		return "", err
	}
	link, err := signer.PresignedGetObject(ctx, b.name, b.root+key, valid, nil)
	if err != nil {
		return "", err
	}
	return link.String(), nil
}

// signer returns a client of the address in links, since a signature covers its host. We may not reach that address
// ourselves, so the client is told the region. A run that waits out an outage needs its link now, and gets the usual one.
func (b *bucket) signer(ctx context.Context) (*minio.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, linkLimit)
	defer cancel()
	region, _ := b.client.GetBucketLocation(ctx, b.name)
	return clientAt(b.public, cmp.Or(region, "us-east-1"))
}
