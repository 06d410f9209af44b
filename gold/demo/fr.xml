<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="fr">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Fichier</namespace>
      <namespace key="10" case="first-letter">Modèle</namespace>
      <namespace key="14" case="first-letter">Catégorie</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Soleil</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Le '''Soleil''' est l'[[étoile]] située au centre du [[Système solaire]]. Il se compose surtout d'hydrogène et d'hélium, et la [[gravitation]] retient autour de lui tout le Système solaire. La planète la plus proche est [[Mercure (planète)|Mercure]], bien plus exposée que la [[Terre]].

== Énergie ==
Comme beaucoup d'étoiles, le Soleil libère de l'énergie en transformant l'hydrogène en hélium. Cette énergie quitte la surface sous forme de lumière et atteint Mercure en trois minutes, la Terre en huit. Lors d'une [[éclipse solaire]] totale, la surface est cachée : l'éclipse solaire révèle alors la couronne.

[[Catégorie:Astronomie]]
[[en:Sun]]</text>
    </revision>
  </page>
  <page>
    <title>Terre</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''Terre''' est la troisième [[planète]] à partir du [[Soleil]] et le plus grand corps rocheux du [[Système solaire]]. C'est la seule planète connue pour abriter la vie. Les océans couvrent l'essentiel de sa surface, et son atmosphère contient surtout de l'azote et de l'oxygène.

La Terre tourne autour du Soleil et possède un satellite naturel, la [[Lune]]. La Lune provoque les [[marée]]s des océans, et ces marées ralentissent la rotation de la planète. Quand la Lune cache le Soleil, une [[éclipse solaire]] se produit. Chaque éclipse solaire n'est visible que sur une partie de la surface.

[[Catégorie:Astronomie]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Lune</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''Lune''' est l'unique satellite naturel de la [[Terre]]. Sa surface est couverte de cratères et de plaines sombres de lave ancienne. Elle réfléchit la lumière du [[Soleil]], et ses phases changent à mesure qu'elle parcourt son orbite.

[[Fichier:Moon.jpg|vignette|La pleine lune vue de la [[Terre]]]]
L'attraction de la Lune est la cause principale des [[marée]]s sur la Terre, et les marées élargissent lentement son orbite. Lorsqu'elle passe exactement entre la Terre et le Soleil, une [[éclipse solaire]] se produit. Une éclipse solaire n'est donc possible qu'à la nouvelle lune. Des astronautes ont marché parmi les cratères dès 1969.

[[Catégorie:Astronomie]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Système solaire</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Le '''Système solaire''' comprend le [[Soleil]] et les corps que la [[gravitation]] lie à lui : huit [[planète]]s et d'innombrables astéroïdes et comètes. Le Soleil, sa seule [[étoile]], concentre presque toute la masse.

Le système est né il y a environ 4,6 milliards d'années, quand la gravitation a fait s'effondrer un nuage de gaz. Les quatre planètes intérieures, de [[Mercure (planète)|Mercure]] à Mars, sont rocheuses, les autres sont géantes. Mercure est la plus petite et Jupiter la plus grande. La plupart des astéroïdes connus circulent entre Mars et Jupiter, tandis que les comètes viennent des régions lointaines.

[[Catégorie:Astronomie]]
[[en:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Planète</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Une '''planète''' est un grand corps en orbite autour d'une [[étoile]], arrondi par la [[gravitation]]. Les planètes grandissent dans un disque de gaz et de poussière entourant une jeune étoile. Avec le temps, elles chassent les petits corps de leur orbite.

Le [[Système solaire]] compte huit planètes. [[Mercure (planète)|Mercure]], Vénus, la [[Terre]] et Mars sont faites de roche et de métal, les autres sont des géantes riches en gaz ou en glace. La Terre est la plus grande planète rocheuse et Mercure la plus petite. Hors du Système solaire, les télescopes ont découvert des milliers de planètes.

[[Catégorie:Astronomie]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Étoile</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Une '''étoile''' est une sphère lumineuse de plasma chaud maintenue par la [[gravitation]]. L'étoile la plus proche est le [[Soleil]]. Les étoiles naissent quand la gravitation comprime un nuage de gaz, et la matière restante forme souvent des [[planète]]s.

Une étoile tire son énergie de la [[fusion nucléaire]], qui transforme l'hydrogène en hélium. Sa masse détermine combien de temps dure l'hydrogène. Le Soleil chauffera ses planètes pendant encore cinq milliards d'années environ et finira en naine blanche. Une étoile de masse bien supérieure s'épuise vite et explose en supernova.

[[Catégorie:Astronomie]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitation</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''gravitation''' est l'attraction entre tous les corps dotés d'une masse. Cette force augmente avec la masse et diminue avec la distance. Elle condense les nuages de gaz en [[étoile]]s et maintient les planètes du [[Système solaire]] sur leurs orbites. L'attraction de la [[Lune]] provoque les [[marée]]s.

Isaac Newton a montré qu'une seule loi explique la chute des corps, les marées et les orbites du Système solaire. Albert Einstein a ensuite décrit la gravitation comme une courbure de l'espace-temps plutôt qu'une force. Selon sa théorie, une étoile très massive peut s'effondrer en trou noir.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Catégorie:Astronomie]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Marée</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''marée''' est la variation régulière du niveau de la mer. Elle résulte de l'[[attraction gravitationnelle]] de la [[Lune]] et du [[Soleil]], combinée à la rotation de la [[Terre]]. La plupart des côtes connaissent deux marées hautes par jour.

Comme l'attraction gravitationnelle diminue avec la distance, la Lune attire davantage la face proche de la Terre que la face opposée. Quand le Soleil et la Lune sont alignés, la marée est plus forte. La forme des côtes compte aussi : dans certaines baies, le niveau de la mer varie de plus de dix mètres.

[[Catégorie:Astronomie]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Éclipse solaire</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Une '''éclipse solaire''' se produit lorsque la [[Lune]] passe entre la [[Terre]] et le [[Soleil]] et projette son ombre sur le sol. Cela n'arrive pas chaque mois, car l'orbite de la Lune est inclinée et l'ombre manque généralement la Terre.

Pendant une éclipse totale, la Lune masque tout le Soleil durant quelques minutes, et les observateurs voient la couronne. Quand la Lune occupe la partie lointaine de son orbite, un anneau brillant reste visible. Les observateurs doivent protéger leurs yeux avec des filtres, car le Soleil est bien plus lumineux que la couronne.

[[Catégorie:Astronomie]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Mercure (planète)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Mercure''' est la plus petite [[planète]] du [[Système solaire]] et la plus proche du [[Soleil]]. Elle parcourt son orbite en 88 jours, plus vite que toute autre planète. Sa surface, couverte de cratères, ressemble à celle de la [[Lune]].

Mercure possède un gros noyau de fer mais presque aucune atmosphère. Sans atmosphère pour retenir la chaleur, la surface est brûlante le jour et glaciale la nuit. Des sondes ont trouvé de la glace dans des cratères polaires que le Soleil n'éclaire jamais. Les plus vieux cratères datent des débuts du Système solaire.

== Voir aussi ==
* [[Terre]]

[[Catégorie:Astronomie]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Attraction gravitationnelle</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Gravitation" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#REDIRECTION [[Gravitation]]</text>
    </revision>
  </page>
</mediawiki>
