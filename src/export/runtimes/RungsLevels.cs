// Plays a ladder's levels as rungs played them. Written by `rungs export`.
//
//   PlayerState state = Ladder.Adaptive.Start();
//   var turn = new Turn { Seed = seed, Seat = 1, Ply = ply, LegalMoves = moves, WinningMove = win };
//   string move = Ladder.Levels[state.Level].ChooseMove(turn, MyBot);
//   state = Ladder.Adaptive.Update(state, state.Level, score);
//
// The levels of levels.json are compiled in, at the end of this file, so nothing is read or parsed.
// It needs C# 9 and .NET Standard 2.0, as in Unity 2021.2 and Godot 4, and no package. You may use it
// under the MIT or the Apache 2.0 licence.

#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Rungs
{
    /// <summary>What the rules say of the move that is to be chosen.</summary>
    public sealed class Turn
    {
        /// <summary>One for the whole game.</summary>
        public ulong Seed { get; set; }
        /// <summary>0 or 1.</summary>
        public int Seat { get; set; }
        /// <summary>How many moves the game has had.</summary>
        public int Ply { get; set; }
        /// <summary>In the referee's order.</summary>
        public IReadOnlyList<string> LegalMoves { get; set; } = Array.Empty<string>();
        /// <summary>The first of them that wins at once. Null if the game hides anything.</summary>
        public string? WinningMove { get; set; }
    }

    /// <summary>A JSON bot's request, less the position. The level has its other fields.</summary>
    public sealed class BotRequest
    {
        public Level Level { get; set; } = new();
        public long? Nodes { get; set; }
        public int? Depth { get; set; }
        public int Seed { get; set; }
    }

    /// <summary>A JSON bot's reply.</summary>
    public sealed class BotReply
    {
        public string Move { get; set; } = "";
        public Dictionary<string, double> MoveScores { get; set; } = new();
        public Dictionary<string, double>? MovePriors { get; set; }
        public double? Score { get; set; }
        public long? Nodes { get; set; }
    }

    public sealed class Finish
    {
        public long Nodes { get; set; }
        public int Lead { get; set; }
        public int After { get; set; }
    }

    /// <summary>A rung. A key that it does not set is null.</summary>
    public sealed class Level
    {
        // A score counts for at most Win, and a move without one for Unscored.
        const double Win = 5000;
        const double Unscored = -6900;

        public string Name { get; set; } = "";
        public long Weight { get; set; }
        public long? Nodes { get; set; }
        public int? Depth { get; set; }
        /// <summary>Each is a long, a double, a bool or a string.</summary>
        public Dictionary<string, object> Options { get; set; } = new();
        public bool MoveScores { get; set; }
        public bool MovePriors { get; set; }
        public double RandomMoves { get; set; }
        public double? Temperature { get; set; }
        public double? MaxLoss { get; set; }
        public double? PriorWeight { get; set; }
        public double? OpeningTemperature { get; set; }
        public Finish? Finish { get; set; }

        /// <summary>The level's move. The bot is asked once, twice or not at all.</summary>
        public string ChooseMove(Turn turn, Func<BotRequest, BotReply> bot)
        {
            ulong seatBits = (Seeds.Derive(turn.Seed, Seeds.Seat, turn.Seat) << 1) | (uint)turn.Seat;
            ulong seatSeed = seatBits % (1UL << 48);
            ulong seed = Seeds.Derive(seatSeed, Seeds.Move, turn.Ply);
            Softmax? softmax = SoftmaxAt(turn.Ply);
            if (softmax != null && turn.WinningMove != null) return turn.WinningMove;

            ulong draw = Seeds.ChaCha(Seeds.Derive(seatSeed, Seeds.RandomMove, turn.Ply)) >> 11;
            bool isRandom = draw < (ulong)(RandomMoves * (1UL << 53));
            string? randomMove = isRandom ? turn.LegalMoves[Seeds.Below(seed, turn.LegalMoves.Count)] : null;

            // The longer a game drags on, the likelier a level that is winning is to end it.
            Finish? finish = Finish;
            if (finish != null)
            {
                double chance = (turn.Ply - finish.After) / (2.0 * finish.After);
                if (Seeds.Uniform(Seeds.Derive(seed, Seeds.Finish, 0)) >= chance) finish = null;
            }
            if (randomMove != null && finish == null) return randomMove;

            BotReply Ask(long? nodes, int? depth)
            {
                int botSeed = (int)(seed % (1UL << 31));
                BotReply answer = bot(new BotRequest { Level = this, Nodes = nodes, Depth = depth, Seed = botSeed });
                if (turn.LegalMoves.Contains(answer.Move)) return answer;
                throw new InvalidOperationException($"the bot's move {answer.Move} is not legal");
            }

            BotReply reply = Ask(Nodes, Depth);
            var (move, score) = softmax == null ? ScoredMoves(reply)[0] : Pick(reply, softmax, seed, turn);
            if (finish == null || score == null || score < finish.Lead) return randomMove ?? move;

            long ownNodes = Nodes ?? reply.Nodes ?? 0;
            if (ownNodes >= finish.Nodes && softmax == null) return move;
            return Ask(Math.Max(ownNodes, finish.Nodes), null).Move;
        }

        sealed class Softmax
        {
            public double Temperature { get; set; }
            public double? MaxLoss { get; set; }
        }

        // Null if the level plays its bot's own move. The first 8 plies may be warmer.
        Softmax? SoftmaxAt(int ply)
        {
            double temperature = Temperature ?? 0;
            double opening = OpeningTemperature ?? 0;
            if (ply < 8 && opening > temperature)
            {
                bool hasNoLimit = MaxLoss == null && temperature > 0;
                double? maxLoss = hasNoLimit ? null : Math.Max(MaxLoss ?? 0, 3 * opening);
                return new Softmax { Temperature = opening, MaxLoss = maxLoss };
            }
            if (Temperature == null && MaxLoss == null) return null;
            return new Softmax { Temperature = temperature, MaxLoss = MaxLoss };
        }

        // The bot's own move, then its others from the best down, capped at its score.
        static List<(string Move, double? Score)> ScoredMoves(BotReply reply)
        {
            // rungs puts -0.0 after 0.0, and equal scores in the order of their moves.
            var ranked = reply.MoveScores
                .OrderByDescending(entry => entry.Value)
                .ThenBy(entry => BitConverter.DoubleToInt64Bits(entry.Value) < 0)
                .ThenBy(entry => entry.Key, StringComparer.Ordinal)
                .ToList();
            double? bestScore = ranked.Count > 0 ? ranked[0].Value : reply.Score;
            if (bestScore == null) return new() { (reply.Move, null) };
            if (!reply.MoveScores.TryGetValue(reply.Move, out double ownScore)) ownScore = bestScore.Value;

            static double Whole(double score) => Math.Round(score, MidpointRounding.AwayFromZero);
            var moves = new List<(string, double?)> { (reply.Move, Whole(ownScore)) };
            foreach (var entry in ranked.Where(entry => entry.Key != reply.Move))
            {
                moves.Add((entry.Key, Whole(Math.Min(entry.Value, ownScore))));
            }
            return moves;
        }

        // Adds Gumbel noise and the prior to each move's score, and takes the highest sum.
        (string Move, double? Score) Pick(BotReply reply, Softmax softmax, ulong seed, Turn turn)
        {
            var candidates = ScoredMoves(reply);
            if (softmax.MaxLoss == null)
            {
                var scored = new HashSet<string>(candidates.Select(candidate => candidate.Move));
                foreach (string move in turn.LegalMoves.Where(move => !scored.Contains(move)))
                {
                    candidates.Add((move, null));
                }
            }
            double priorScale = softmax.Temperature * (PriorWeight ?? 0);
            double LogPrior(string move) => reply.MovePriors == null
                ? throw new InvalidOperationException("the bot gives no MovePriors, which this level needs")
                : Math.Log(reply.MovePriors.TryGetValue(move, out double prior) ? prior : 0);
            double Points(int index) => candidates[index].Score is double score
                ? Math.Max(-Win, Math.Min(Win, score))
                : index == 0 ? 0 : Unscored;

            while (true)
            {
                int best = 0;
                double highestSum = double.NegativeInfinity;
                for (int index = 0; index < candidates.Count; index++)
                {
                    if (Points(index) < Points(0) - softmax.MaxLoss) continue;
                    double noise = -Math.Log(-Math.Log(Seeds.Uniform(Seeds.Derive(seed, Seeds.Noise, index))));
                    double sum = Points(index) + softmax.Temperature * noise;
                    if (priorScale > 0) sum += priorScale * LogPrior(candidates[index].Move);
                    // The points never rise along the list, so of equal sums the first wins.
                    if (sum > highestSum)
                    {
                        best = index;
                        highestSum = sum;
                    }
                }
                if (turn.LegalMoves.Contains(candidates[best].Move)) return candidates[best];
                candidates.RemoveAt(best);
            }
        }
    }

    static class Seeds
    {
        // What a seed is derived for.
        public const ulong Seat = 2, Move = 3, RandomMove = 4, Noise = 9, Finish = 20;

        public static ulong Derive(ulong seed, ulong purpose, int index) =>
            Mix(Mix(Mix(seed) ^ purpose) ^ (ulong)index);

        public static double Uniform(ulong seed) => ((seed >> 12) + 0.5) / (1UL << 52);

        // A draw from 0 up to count: the high half of a 128-bit product.
        public static int Below(ulong seed, int count)
        {
            ulong bits = ChaCha(seed);
            ulong carry = ((bits & uint.MaxValue) * (ulong)count) >> 32;
            return (int)(((bits >> 32) * (ulong)count + carry) >> 32);
        }

        // The first 64 bits of ChaCha8, with the seed as its key.
        public static ulong ChaCha(ulong seed)
        {
            uint[] start = { 0x61707865, 0x3320646E, 0x79622D32, 0x6B206574, unchecked((uint)seed), (uint)(seed >> 32) };
            var words = new uint[16];
            start.CopyTo(words, 0);
            void Stir(int added, int addend, int rotated, int bits)
            {
                words[added] = unchecked(words[added] + words[addend]);
                uint word = words[rotated] ^ words[added];
                words[rotated] = (word << bits) | (word >> (32 - bits));
            }
            for (int round = 0; round < 8; round++)
            {
                int slant = round % 2; // Columns, then diagonals.
                for (int a = 0; a < 4; a++)
                {
                    int b = 4 + (a + slant) % 4;
                    int c = 8 + (a + 2 * slant) % 4;
                    int d = 12 + (a + 3 * slant) % 4;
                    Stir(a, b, d, 16);
                    Stir(c, d, b, 12);
                    Stir(a, b, d, 8);
                    Stir(c, d, b, 7);
                }
            }
            return unchecked((words[0] + start[0]) | ((ulong)(words[1] + start[1]) << 32));
        }

        // A step of SplitMix64.
        static ulong Mix(ulong value)
        {
            ulong z = unchecked(value + 0x9E3779B97F4A7C15);
            z = unchecked((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9);
            z = unchecked((z ^ (z >> 27)) * 0x94D049BB133111EB);
            return z ^ (z >> 31);
        }
    }

    /// <summary>What to store for each player: three whole numbers.</summary>
    public sealed class PlayerState
    {
        /// <summary>The index of their next level.</summary>
        public int Level { get; set; }
        public int Elo { get; set; }
        public int Deviation { get; set; }
    }

    /// <summary>Chooses each player's next level, so that they win about WinChance of their games.</summary>
    public sealed class Adaptive
    {
        public IReadOnlyList<double> Ratings { get; set; } = Array.Empty<double>();
        public double WinChance { get; set; }

        /// <summary>The state of a new player.</summary>
        public PlayerState Start()
        {
            double span = Ratings.Max() - Ratings.Min();
            return new PlayerState
            {
                Level = Ratings.Count / 4,
                Elo = Nearest(Ratings.Min() + span / 2),
                Deviation = Nearest(Math.Max(200, 0.4 * span)),
            };
        }

        /// <summary>The state after a game against a level. The score is 1, 0.5 or 0 for the player.</summary>
        public PlayerState Update(PlayerState state, int level, double score)
        {
            if (!(score >= 0 && score <= 1)) throw new ArgumentOutOfRangeException(nameof(score), "give 1, 0.5 or 0");
            int top = Ratings.Count - 1;
            PlayerState next = Rate(state, Ratings[Math.Min(level, top)], score);
            double flattening = Math.Sqrt(1 + Math.Pow(next.Deviation / 315.0, 2));
            var misses = Ratings
                .Select(rating => Nearest(1e6 * Math.Abs(Expected((next.Elo - rating) / flattening) - WinChance)))
                .ToList();
            int best = misses.IndexOf(misses.Min());
            int previous = Math.Min(state.Level, top);
            bool isContrary = (score > 0.5 && best < previous) || (score < 0.5 && best > previous);
            next.Level = isContrary ? previous : best;
            return next;
        }

        // The posterior's mean and deviation, with 35 Elo added to that for what a player learns.
        PlayerState Rate(PlayerState state, double opponent, double score)
        {
            double InReach(double elo) => Math.Max(Ratings.Min() - 600, Math.Min(Ratings.Max() + 600, elo));
            double mean = InReach(state.Elo);
            double total = 0, sum = 0, sumOfSquares = 0;
            for (double z = -4; z <= 4; z += 0.25)
            {
                double lead = mean + z * state.Deviation - opponent;
                double likelihood = Math.Pow(Expected(lead), score) * Math.Pow(Expected(-lead), 1 - score);
                double weight = Math.Exp(-z * z / 2) * likelihood;
                total += weight;
                sum += weight * z;
                sumOfSquares += weight * z * z;
            }
            double shift = sum / total;
            double variance = (sumOfSquares / total - shift * shift) * state.Deviation * state.Deviation;
            return new PlayerState
            {
                Elo = Nearest(InReach(mean + shift * state.Deviation)),
                Deviation = Nearest(Math.Sqrt(variance + 35 * 35)),
            };
        }

        static double Expected(double lead) => 1 / (1 + Math.Pow(10, -Math.Max(-5000, Math.Min(5000, lead)) / 400));

        static int Nearest(double value) => (int)Math.Floor(value + 0.5);
    }
}
