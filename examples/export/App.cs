// An app that plays exported levels against each other, and prints each game's moves. Its rules and
// its bot are those of connect4.py. Each line of its input is as in `2024 easy hard`.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Rungs;

sealed class Board
{
    const int Win = 1000;
    static readonly int[] Worth = { 1, 2, 4, 7, 4, 2, 1 };
    static readonly (int X, int Y)[] Directions = { (1, 0), (0, 1), (1, 1), (1, -1) };

    // Each column lists the seats of its stones, from the bottom up.
    readonly List<int>[] columns = Worth.Select(_ => new List<int>()).ToArray();

    public int Ply => columns.Sum(stones => stones.Count);

    public List<int> OpenColumns() => Enumerable.Range(0, 7).Where(column => columns[column].Count < 6).ToList();

    public void Drop(int column) => columns[column].Add(Ply % 2);

    public bool Wins(int column)
    {
        bool IsOwn(int x, int y) => x is >= 0 and < 7 && y >= 0 && y < columns[x].Count && columns[x][y] == Ply % 2;
        int Run(int across, int up)
        {
            int steps = 1;
            while (IsOwn(column + steps * across, columns[column].Count + steps * up)) steps++;
            return steps - 1;
        }
        return Directions.Any(way => Run(way.X, way.Y) + Run(-way.X, -way.Y) >= 3);
    }

    int Score(int column, long nodes)
    {
        if (Wins(column)) return Win;
        int worth = 10 * Worth[column];
        if (nodes < 7) return worth;
        Drop(column);
        int bestReply = OpenColumns().Select(reply => Score(reply, nodes / 7)).DefaultIfEmpty(0).Max();
        columns[column].RemoveAt(columns[column].Count - 1);
        return worth - bestReply;
    }

    public BotReply Search(BotRequest request)
    {
        List<int> open = OpenColumns();
        var scores = open.ToDictionary(Name, column => (double)Score(column, (request.Nodes ?? 0) / 7));
        var best = open.Select(Name).Where(move => scores[move] == scores.Values.Max()).ToList();
        return new BotReply
        {
            Move = best[request.Seed % best.Count],
            MoveScores = scores,
            MovePriors = open.ToDictionary(Name, column => (double)Worth[column]),
        };
    }

    public static string Name(int column) => column.ToString(CultureInfo.InvariantCulture);
}

static class App
{
    static List<string> Play(ulong seed, Level[] seats)
    {
        var board = new Board();
        var moves = new List<string>();
        while (board.OpenColumns().Count > 0)
        {
            var turn = new Turn
            {
                Seed = seed,
                Seat = board.Ply % 2,
                Ply = board.Ply,
                LegalMoves = board.OpenColumns().ConvertAll(Board.Name),
                WinningMove = board.OpenColumns().Where(board.Wins).Select(Board.Name).FirstOrDefault(),
            };
            string move = seats[turn.Seat].ChooseMove(turn, board.Search);
            moves.Add(move);
            int column = int.Parse(move, CultureInfo.InvariantCulture);
            if (board.Wins(column)) break;
            board.Drop(column);
        }
        return moves;
    }

    static void Main()
    {
        while (Console.ReadLine() is string line)
        {
            string[] words = line.Split(' ');
            Level[] seats = words.Skip(1).Select(name => Ladder.Levels.Single(level => level.Name == name)).ToArray();
            Console.WriteLine(string.Join(" ", Play(ulong.Parse(words[0], CultureInfo.InvariantCulture), seats)));
        }
    }
}
