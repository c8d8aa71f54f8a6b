# frozen_string_literal: true

# The scenario of README.md, through redis-rb.

require 'json'
require 'redis'

url, ca_file = ARGV
client = Redis.new(url:, ssl_params: ca_file && { ca_file: })
results = {}

results[:added] = client.zadd('scores', [[10, 'ann'], [20, 'bob'], [15.5, 'cy']])
results[:score] = client.zincrby('scores', 15, 'ann')
results[:top] = client.zrevrange('scores', 0, 9, with_scores: true)
results[:rank] = client.zrevrank('scores', 'cy')
results[:absent] = client.zscore('scores', 'nobody')

results[:visits] = client.incrby('visits', 5)
client.hset('profile:ann', name: 'Ann Ångström', country: 'se')
results[:profile] = client.hgetall('profile:ann')

results[:pipeline] = client.pipelined do |pipeline|
  3.times { pipeline.zincrby('laps', 1, 'ann') }
end

results[:transaction] = client.multi do |transaction|
  transaction.zincrby('scores', 10, 'bob')
  transaction.incr('visits')
  transaction.expire('scores', 3600)
end

client.call('RANK.CREATE', 'hot')
results[:counted] = [['ann', 5], ['ann', 5], ['bob', 7.5]].map do |member, value|
  client.call('RANK.ADD', 'hot', member, value, 'ID', 'match-1')
end
results[:today] = client.zrevrange('hot@day', 0, 9)
page = client.call('RANK.TOP', 'hot@week', 10).each_slice(2).to_h
results[:total] = page['total']
results[:entries] = page['entries'].map { |rank, member, score| [rank, member, Float(score)] }

subscriber = client.dup
subscriber.subscribe('news') do |on|
  on.subscribe { client.publish('news', 'bob leads') }
  on.message do |_channel, message|
    results[:message] = message
    subscriber.unsubscribe
  end
end

puts JSON.generate(results)
