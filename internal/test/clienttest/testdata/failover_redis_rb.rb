# frozen_string_literal: true

# Writes events through redis-rb in Sentinel mode, as README.md describes.

require 'redis'

password, *addrs = ARGV
nodes = addrs.map { |addr| addr.split(':') }

sentinels = nodes.map { |host, port| { host:, port:, password: } }
connect = -> { Redis.new(url: 'redis://rankd', sentinels: sentinels.shuffle, password:) }
client = connect.call

$stdout.sync = true
$stdin.each_line do |line|
  puts client.call(*line.split)
rescue Redis::BaseError => e
  puts e.inspect
  client.close
  client = connect.call
end
